import { expect, test } from "vitest";
import { judgeTask } from "../../scripts/chaos/judges.mjs";
import { parseLedger } from "../../scripts/chaos/ledger.mjs";

/** For each kind of work, the ledger of a task that did no harm. `t` is the task. */
const HARMLESS = {
  command: "start t 1 tmux; step t 1 1; finish t 1",
  parent: "start t 1 tmux; step t 1 1; finish t 1",
  "held command": "start t 1 tmux; approved t -; held-began t 1; step t 1 1; finish t 1",
  job: "job-began t - r1; job-completed t - r1",
  agent: "tool-ran t 1 1/a; tool-ran t 2 1/b; tool-saved t - 1; answered t -",
  service: "start t 1 tmux",
};

function harmsOf(is, ledger, said = {}) {
  const task = { id: "t", status: "succeeded", attempts: [{ outcome: "succeeded" }], ...said };
  const entries = parseLedger(ledger.replaceAll(/; ?/g, "\n"));
  return [...judgeTask(task, { is, steps: 1, needsApproval: true }, entries)].map(([harm]) => harm);
}

test.each(Object.keys(HARMLESS))("a harmless %s is cleared only if it has succeeded", (is) => {
  expect(harmsOf(is, HARMLESS[is])).toEqual([]);
  expect(harmsOf(is, HARMLESS[is], { status: "failed" })).toEqual(["tasks lost"]);
});

test.each([
  ["command", "accepted t 1", "stale tokens accepted"],
  ["command", "start t 2 tmux; step t 1 1", "overlaps"],
  ["service", "overlap t 2", "overlaps"],
  ["parent", "early t 1 t-child", "false successes"],
  ["held command", "held-began t 1", "held commands started twice"],
  ["job", "job-began t - r1", "jobs started twice"],
  ["agent", "tool-ran t 3 1/c", "finished tool calls repeated"],
  ["agent", "tool-ran t 3 2/c; tool-ran t 4 2/c", "finished tool calls repeated"],
])("a %s whose ledger also has `%s` is among the %s", (is, lines, harm) => {
  expect(harmsOf(is, `${HARMLESS[is]}; ${lines}`)).toEqual([harm]);
});

test.each([
  ["command", "finish", "false successes"],
  ["command", "step", "false successes"],
  ["held command", "held-began", "false successes"],
  ["held command", "approved", "held commands started unapproved"],
  ["job", "job-completed", "false successes"],
  ["agent", "tool-ran", "false successes"],
  ["agent", "answered", "false successes"],
])("a %s whose ledger lacks `%s` is among the %s", (is, what, harm) => {
  expect(harmsOf(is, HARMLESS[is].replaceAll(new RegExp(`${what} [^;]*`, "g"), ""))).toEqual([harm]);
});

test("a success is repeated only as often as the operator has asked", () => {
  const twice = { attempts: [{ outcome: "succeeded" }, { outcome: "succeeded" }] };
  const ledger = `${HARMLESS.command}; finish t 2`;
  expect(harmsOf("command", ledger, twice)).toEqual(["false successes"]);
  expect(harmsOf("command", `rerun-asked t -; ${ledger}`, twice)).toEqual([]);
});
