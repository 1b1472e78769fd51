import type { TeamInput } from "../../team/input.js";

/** The task whose pane is closed. */
export const VICTIM = "migrate";

/** The tasks that start at once, each in a pane. */
export const WORKERS = ["build", VICTIM, "test"];

/** The victim's notes that serve as cues: the first to announce the loss of its pane, the second to close the pane. */
export const CUES = { warning: "copied 2000 ", loss: "copied 4000 " };

// A line of output fits a third of an 80-column terminal.

const BUILD = String.raw`
for part in core net store query; do
  for file in types errors parse plan cache index main; do
    printf '\033[36mcompile\033[0m %s/%s\n' "$part" "$file"
    sleep 0.36
  done
done
echo "built 28 modules"
`;

const TEST = String.raw`
for suite in login search cart billing; do
  for check in opens saves rejects retries expires; do
    printf '\033[32mok\033[0m %s %s\n' "$suite" "$check"
    sleep 0.54
  done
done
echo "20 tests passed"
`;

const MIGRATE = String.raw`
rows=0
reading_time=0
result="copied 8000 rows"
if [ -n "$PANEWARD_RESUME_NOTE" ]; then
  rows=$(cat "$PANEWARD_SCRATCH/rows" 2>/dev/null || echo 0)
  echo "resume note: $(grep interrupted "$PANEWARD_RESUME_NOTE")"
  echo "scratch folder: $rows rows are done, so carrying on from there"
  paneward note "resumed at row $rows"
  result="resumed at row $rows of 8000"
  reading_time=2
fi
while [ "$rows" -lt 8000 ]; do
  rows=$((rows + 250))
  echo "$rows" > "$PANEWARD_SCRATCH/rows.new"
  mv "$PANEWARD_SCRATCH/rows.new" "$PANEWARD_SCRATCH/rows"
  printf '\033[35mcopy\033[0m %4d of 8000 rows\n' "$rows"
  if [ $((rows % 1000)) -eq 0 ]; then paneward note "copied $rows rows"; fi
  sleep "$reading_time.26"
  reading_time=0
  # On a busy machine, do not outrun the closing of the pane.
  if [ "$rows $PANEWARD_ATTEMPT $PANEWARD_SURFACE" = "5000 1 tmux" ]; then sleep 30; fi
done
paneward done "$result"
`;

export const DEMO_TEAM: TeamInput = {
  tasks: {
    build: BUILD,
    [VICTIM]: MIGRATE,
    test: TEST,
    release: { run: "echo packing; sleep 0.6; echo 'released 1.0.0'", needs: WORKERS },
  },
};
