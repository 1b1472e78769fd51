# usage: sh lander.sh work|check|hook NAME
# What a landing round's tasks, checks and git hooks run. They keep their own ledger in $HOME.
say() { echo "$1 ${PANEWARD_TASK_ID:--} ${PANEWARD_ATTEMPT:-0} $2" >>"$HOME/ledger"; }

case $1 in
work)
  say start "$PANEWARD_SURFACE"
  mkdir -p work
  for part in 1 2 3; do echo "$PANEWARD_TASK_ID" >"work/$PANEWARD_TASK_ID.$part"; done
  if [ "$2" = commits ]; then git add work && { git diff --cached --quiet || git commit -qm "$PANEWARD_TASK_ID"; }; fi
  ;;
check)
  [ -e "work/$PANEWARD_TASK_ID.3" ] && [ -e set-up ] || exit 1
  case $PWD in *.landing) ;; *) exit 0 ;; esac
  exec 9>"$HOME/landing.lock"
  flock -n 9
  # Any other status means that flock itself was killed.
  [ $? = 1 ] && say overlap
  say at check
  sleep 0.1
  git diff --quiet HEAD && say passed "$(git rev-parse HEAD)"
  ;;
# Each hook lingers, so that faults fall between a landing's steps too.
hook)
  say at "$2"
  sleep 0.05
  ;;
esac
