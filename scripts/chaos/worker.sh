# usage: sh worker.sh FOLDER STEPS MANNER [NEED...]
# A task of the chaos run. It keeps its own ledger, so that nothing about it is taken on paneward's word.
folder=$1 steps=$2 manner=$3
shift 3
me="$PANEWARD_TASK_ID $PANEWARD_ATTEMPT"
say() { echo "$1 $me $2" >>"$folder/ledger"; }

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

# The last attempt's token must be worthless by now.
stale=$(tail -n 1 "$PANEWARD_SCRATCH/tokens" 2>/dev/null)
echo "$PANEWARD_TOKEN" >>"$PANEWARD_SCRATCH/tokens"
if [ -n "$stale" ]; then
  PANEWARD_TOKEN=$stale paneward done stale 2>"$PANEWARD_SCRATCH/refusal" && say accepted
  grep -q revoked "$PANEWARD_SCRATCH/refusal" && say refused
fi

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
