import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import type { Run } from "../../api/run.js";
import { startRun } from "../../api/start-run.js";
import { messageOf } from "../../core/errors.js";
import type { RunStatus } from "../../core/report/types.js";
import type { Environment } from "../../core/team.js";
import { inheritedEnv } from "../../effects/worker-env.js";
import { socketRoot } from "../../journal/setup.js";
import { ownProgram } from "../../os/own-programs.js";
import { summaryLines, withPlainProgress } from "../foreground.js";
import { type Invocation, say } from "../invocation.js";
import { progressTeller } from "../render/progress.js";
import type { Paint } from "../render/style.js";
import { hasScreen } from "../terminal.js";
import { direct } from "./director.js";
import { Stage } from "./stage.js";
import { DEMO_TEAM, VICTIM } from "./team.js";

const LAST_LOOK_MS = 1500;
const CANCEL_DEADLINE_MS = 15_000;
const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

interface Show {
  invocation: Invocation;
  paint: Paint;
  run: Run;
  stop: AbortController;
}

export interface DemoOutcome {
  status: RunStatus;
  summary: string[];
  /** What there was to see, or why there was less. */
  moral: string[];
}

async function showOnStage({ invocation, paint, run, stop }: Show, stage: Stage): Promise<void> {
  const tell = progressTeller(run, paint);
  let onScreen = hasScreen(invocation);
  await direct(run, stage, {
    async onReady(arrange) {
      if (!onScreen || stop.signal.aborted) return;
      await arrange();
      void stage.attach().then((detached) => {
        if (detached) stop.abort();
        else onScreen = false;
      });
    },
    onEvent(event) {
      // The lockout's line is skipped, because it suggests a command for a run that is about to be removed.
      if (!onScreen && !stop.signal.aborted && event.type !== "surface.locked_out")
        say(invocation, ...tell(event));
    },
    async onCaption(text) {
      // If the person has killed the server, the run still finishes.
      if (onScreen) await stage.caption(text).catch(() => {});
      else if (!stop.signal.aborted) say(invocation, paint("bold", `» ${text}`));
    },
  });
  if (onScreen) await pause(LAST_LOOK_MS, null, { signal: stop.signal }).catch(() => {});
}

async function showHeadless({ invocation, run, stop }: Show): Promise<void> {
  if (!hasScreen(invocation)) return void (await withPlainProgress(run, invocation, false, () => run.wait()));
  const { Dashboard } = await import("../dashboard/dashboard.js");
  const dashboard = new Dashboard(run, { env: invocation.env, ownsRun: true });
  await Promise.race([run.wait(), dashboard.left.then(() => stop.abort())]).finally(() => dashboard.close());
}

function moralOf({ tasks }: RunStatus, whyHeadless: string | null): string[] {
  if (whyHeadless) return ["This ran headless, with no pane to lose:", whyHeadless];
  const [first, second] = tasks.find(({ id }) => id === VICTIM)?.attempts ?? [];
  if (first?.outcome !== "lost" || second?.outcome !== "succeeded") return [];
  return [
    `${VICTIM} lost its pane halfway. paneward started it again headless, with its`,
    "scratch folder and a resume note, and it went on from where it had stopped.",
  ];
}

/** Runs the demo in a folder of its own, and however it ends, leaves no process and no file. */
export async function playDemo(invocation: Invocation, paint: Paint): Promise<DemoOutcome> {
  const stop = new AbortController();
  for (const signal of STOP_SIGNALS) process.on(signal, () => stop.abort());
  // The folder is not in TMPDIR, whose path may be too long for the server's socket.
  const folder = mkdtempSync(join(socketRoot(), "paneward_demo-"));
  const stateDir = join(folder, "state");
  const env: Environment = {
    ...inheritedEnv(invocation.env),
    XDG_CONFIG_HOME: folder,
    XDG_STATE_HOME: folder,
  };
  const stage = new Stage(folder, env);
  let live = false;
  // The clean-up is synchronous, so that it also works in an `exit` handler, as after a closed pipe.
  const cleanUp = (): void => {
    const [node, cli] = ownProgram("paneward.cjs");
    if (live)
      spawnSync(node, [cli, "cancel", "--state-dir", stateDir], {
        env,
        stdio: "ignore",
        timeout: CANCEL_DEADLINE_MS,
      });
    stage.stop();
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };
  process.on("exit", cleanUp);
  try {
    const inside = await stage.start().catch(messageOf);
    const whyHeadless = typeof inside === "string" ? inside : null;
    const place = typeof inside === "string" ? {} : inside;
    live = true;
    const run = await startRun({
      team: DEMO_TEAM,
      runId: "demo",
      cwd: folder,
      stateDir,
      env: { ...env, ...place },
      detached: true,
    });
    // A run that has just ended refuses the cancel, and needs none.
    const cancel = (): void => void run.cancel().catch(() => {});
    if (stop.signal.aborted) cancel();
    stop.signal.addEventListener("abort", cancel);
    const show = { invocation, paint, run, stop };
    await (whyHeadless ? showHeadless(show) : showOnStage(show, stage).finally(() => stage.detach()));
    const status = await run.wait();
    live = status.endedAt === null;
    const summary = summaryLines(run, invocation, status);
    return { status, summary, moral: moralOf(status, whyHeadless) };
  } finally {
    process.off("exit", cleanUp);
    cleanUp();
  }
}
