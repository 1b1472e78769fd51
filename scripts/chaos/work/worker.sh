# usage: sh worker.sh FOLDER STEPS MANNER [NEED...]
# A task of the chaos run. It keeps its own ledger, so that nothing about it is taken on paneward's word.
folder=$1 steps=$2 manner=$3
shift 3
me="$PANEWARD_TASK_ID $PANEWARD_ATTEMPT"
said=$folder/$PANEWARD_TASK_ID.said
say() { echo "$1 $me $2" >>"$folder/ledger"; }

if [ "$manner" = is-held ]; then
  say held-began
  exec sleep 1
fi

# Every descendant inherits the lock, and the kernel frees it only when the last of them has gone.
exec 9>"$folder/$PANEWARD_TASK_ID.lock"
flock -n 9
# Any other status means that flock itself was killed.
[ $? = 1 ] && say overlap

case $manner in
exits-0) trap 'exit 0' HUP TERM ;;
stubborn | reports) trap '' HUP TERM ;;
daemon) setsid sh -c "trap '' HUP TERM; exec sleep 600" </dev/null >/dev/null 2>&1 & ;;
# A daemon with no marker in its environment, no session of the worker's and no parent.
hides) (env -i TMPDIR="$TMPDIR" setsid sleep 600 </dev/null >/dev/null 2>&1 &) ;;
# A line of processes that each start the next and exit, and one more daemon as the worker itself goes.
forks)
  hop='trap "" HUP TERM; sleep 0.02; setsid sh -c "$0" "$0" &'
  setsid sh -c "$hop" "$hop" </dev/null >/dev/null 2>&1 &
  trap '( (sleep 600 &) & ) &' EXIT
  ;;
esac

say start "$PANEWARD_SURFACE"
for need; do [ -e "$folder/$need.finished" ] || say early "$need"; done

if [ "$manner" = serves ]; then
  sleep 0.2
  # For a task that needs it, a service has done its part once it is ready.
  : >"$folder/$PANEWARD_TASK_ID.finished"
  : >"$folder/$PANEWARD_TASK_ID.ready-$PANEWARD_ATTEMPT"
  exec sleep 600
fi

# The last attempt's token must be worthless by now.
stale=$(tail -n 1 "$folder/$PANEWARD_TASK_ID.tokens" 2>/dev/null)
echo "$PANEWARD_TOKEN" >>"$folder/$PANEWARD_TASK_ID.tokens"
if [ -n "$stale" ]; then
  PANEWARD_TOKEN=$stale paneward done stale 2>"$said" && say accepted
  grep -q revoked "$said" && say refused
fi

# `hold` and `add` may be killed or meet a full disk, and are then given again.
case $manner in
holds)
  until paneward hold --key once -- sh "$0" "$folder" 0 is-held 2>"$said"; do
    # The operator denies a command that is in doubt, if the ledger shows that it began.
    grep -q denied "$said" && break
    sleep 0.2
  done
  ;;
adds)
  child=$PANEWARD_TASK_ID-child
  until paneward add "$child" --wait -- sh "$0" "$folder" "$steps" daemon 2>"$said"; do sleep 0.5; done
  [ -e "$folder/$child.finished" ] || say early "$child"
  ;;
esac

step=1
while [ $step -le "$steps" ]; do
  if [ ! -e "$PANEWARD_SCRATCH/$step" ]; then
    sleep 0.1
    say step $step
    : >"$PANEWARD_SCRATCH/$step"
    echo "$me: step $step of $steps"
  fi
  step=$((step + 1))
done

: >"$folder/$PANEWARD_TASK_ID.finished"
say finish
[ "$manner" = reports ] && paneward done "$me"
exit 0
