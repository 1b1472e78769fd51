import { expect, test } from "vitest";
import { leftoversAmong } from "../../src/keeper/leftovers.js";

test.each([
  ["at work", ["node", "/bin/paneward", "done"]],
  ["exiting", []],
])("a report that is %s is no leftover, and neither is the shell that waits for it", (_, report) => {
  const argvs = { 1: ["sh"], 2: ["sleep", "9"], 3: ["sh", "report.sh"], 4: report };
  const members = [
    { pid: 1, parent: 0, name: "sh" },
    { pid: 2, parent: 1, name: "sleep" },
    { pid: 3, parent: 1, name: "sh" },
    { pid: 4, parent: 3, name: "node" },
  ];
  expect(leftoversAmong(members, { pid: 1, isAgent: false }, { argv: (pid) => argvs[pid] })).toEqual([
    "sleep (2)",
  ]);
});
