// Runs each team of the manual. Stand-ins take the place of its agents, and of the programs that it calls.

import { expect, test } from "vitest";
import { repository } from "../support/repository.js";
import { parse, TEAMS } from "./manual-teams.js";

const PROGRAMS = ["npm", "npx", "pnpm", "uv", "jq", "curl", "notify-send"].map((name) => `../bin/${name}`);
const SCRIPTS = ["deploy.sh", "smoke.sh", "destroy.sh", "migrate"];
const STAND_IN = '#!/bin/sh\n[ "$1" != start ] || exec sleep 600\n';
const AGENT = 'cat > /dev/null; echo "$PANEWARD_ATTEMPT" > "$PANEWARD_TASK_ID.work"; echo Done.';

/** A stand-in reports no usage, so the budgets go. The tests with real agents cover them. */
function withStandIns({ budget: _budget, ...team }) {
  const tasks = [team.defaults, ...Object.values(team.tasks)].filter((task) => typeof task === "object");
  for (const task of tasks) {
    delete task.budget;
    if (task.agent) task.agent = "stand-in";
  }
  const agents = { "stand-in": { command: AGENT, resume: AGENT } };
  return { ...team, agents, approvals: { ...team.approvals, mode: "auto" } };
}

// Teams with jobs are run by test/jobs/manual.test.ts and by the tests with a Temporal server.
const local = TEAMS.filter(([, yaml]) => !/\bjob:/.test(yaml));

test.each(local)("the team in %s runs to success", async (_place, yaml) => {
  const { project, git } = repository(withStandIns(parse(yaml)));
  for (const name of [...PROGRAMS, ...SCRIPTS]) project.write(name, STAND_IN, { mode: 0o755 });
  for (const name of ["packages/a/file", "backend/file", "frontend/file", "prompts/triage.md"])
    project.write(name, "Some text.\n");
  git("add", ".");
  git("commit", "-m", "A project");
  git("tag", "v1");
  git("update-ref", "refs/remotes/origin/main", "HEAD");
  project.env.PATH = `${project.root}/bin:${project.env.PATH}`;

  const run = project.run();
  if (yaml.includes("paneward ask")) {
    const asked = await project.event("question.asked");
    await project.cli(["answer", asked.data.id, "north"]);
  }
  const { code, stdout, stderr } = await run.done;
  expect(code, stderr + stdout).toBe(0);
});
