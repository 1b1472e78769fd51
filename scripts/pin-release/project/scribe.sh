# usage: sh scribe.sh new|resumed SESSION
# An agent that commits one line, leaves another uncommitted, and says which session it is in.
echo "$PANEWARD_TASK_ID" >>draft.txt
git add draft.txt && git commit --quiet --message "Draft"
echo "$PANEWARD_TASK_ID" >>loose.txt
echo "$1 $2"
