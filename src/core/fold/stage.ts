import type { Crash, Remains, Stage, Verdict } from "../stage.js";

// Every way from one stage to another. A fact that is repeated, or comes too late, leaves the stage as it is.

const orphanedIn = (stage: Stage): Crash | null => ("orphaned" in stage ? stage.orphaned : null);

export function afterStart(stage: Stage): Stage {
  return stage.is === "starting" ? { is: "running", orphaned: null } : stage;
}

export function afterCrash(stage: Stage, crash: Crash): Stage {
  return stage.is === "running" || stage.is === "cut-off"
    ? { ...stage, orphaned: stage.orphaned ?? crash }
    : stage;
}

export function afterVerdict(stage: Stage, verdict: Verdict): Stage {
  if ("verdict" in stage) return stage;
  if (stage.is === "gone") return { is: "ended", verdict, remains: stage.remains };
  return { is: stage.is === "cut-off" ? "stopping" : "decided", verdict };
}

export function afterRevocation(stage: Stage): Stage {
  if ("remains" in stage) return { ...stage, remains: { ...stage.remains, revoked: true } };
  return "verdict" in stage ? { ...stage, is: "stopping" } : { is: "cut-off", orphaned: orphanedIn(stage) };
}

export function afterEnd(stage: Stage, end: Omit<Remains, "revoked" | "collected">): Stage {
  if ("remains" in stage) return stage;
  const remains = { ...end, revoked: stage.is === "cut-off" || stage.is === "stopping", collected: false };
  return "verdict" in stage
    ? { is: "ended", verdict: stage.verdict, remains }
    : { is: "gone", orphaned: orphanedIn(stage), remains };
}

export function afterCollecting(stage: Stage): Stage {
  return "remains" in stage ? { ...stage, remains: { ...stage.remains, collected: true } } : stage;
}
