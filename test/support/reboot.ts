import { readFileSync, writeFileSync } from "node:fs";
import { kill } from "./project.js";

const ofEarlierBoot = (text) => text.replace(/"boot":"[^"]*"/g, '"boot":"earlier"');

/** Kills the runner, then the keeper, then everything else, and makes the journal tell of another boot. */
export async function reboot(project, rewrite = ofEarlierBoot) {
  const { runnerPid, keeperPid } = await project.status();
  for (const pid of [runnerPid, keeperPid]) await kill(pid);
  for (const pid of project.processes()) await kill(pid).catch(() => {});
  const journal = `${project.runDir()}/events.jsonl`;
  writeFileSync(journal, rewrite(readFileSync(journal, "utf8")));
}
