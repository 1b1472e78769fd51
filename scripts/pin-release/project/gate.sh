# The first attempt decides how the run is stored: ended, failed or interrupted.
case "$PANEWARD_RUN_ID $PANEWARD_ATTEMPT" in
"failed 1") echo "the gate is shut" && exit 7 ;;
"interrupted 1") paneward note "half way" && paneward hold --key open ;;
"interrupted 2") paneward hold --key open || exit ;;
esac
paneward done open
