/** The variables that describe one attempt. No team may set them, and no nested run's workers inherit them. */
export const ATTEMPT_VARIABLES =
  /^PANEWARD_(RUN_ID|RUN_DIR|TASK_ID|CHECKOUT|PORT|ATTEMPT|SURFACE|SCRATCH|TOKEN|SOCKET|RESUME_NOTE|RESULTS?|AGENT_DIR|(FRESH_)?PROMPT_FILE|SESSION_ID|MODEL|ROLE|MAX_TURNS)$/;

/** Holds one marker for each run that a process is nested in. */
export const MARKERS_VARIABLE = "PANEWARD_MARKERS";
