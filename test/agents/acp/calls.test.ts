import { expect, test } from "vitest";
import { describeCall } from "../../../src/agents/acp/calls.js";
import { newsIn } from "../../../src/agents/acp/own-ui.js";

const lines = (...numbers) => numbers.join("\n");

test.each([
  [
    { kind: "execute", rawInput: { command: ["rm", "a b"] } },
    { tool: "bash", input: { command: "rm 'a b'" } },
  ],
  [
    { kind: "execute", rawInput: { command: "ls", cwd: "../b" } },
    { input: { cwd: "/b" }, cwd: "/b" },
  ],
  [{ kind: "other", name: "search" }, { tool: "other_search" }],
  [{ kind: "move", locations: [{ path: "/a/x" }, { path: "/y" }] }, { input: { files: ["/a/x", "/y"] } }],
  [
    {
      kind: "edit",
      content: [
        {
          type: "diff",
          path: "/a/x",
          oldText: lines(1, 2, 3, 4, 5, 6, 7, 8, 9),
          newText: lines(1, 2, 3, 4, 6, 7, 8, 9),
        },
      ],
    },
    {
      input: {
        file_path: "/a/x",
        old_string: lines(2, 3, 4, 5, 6, 7, 8),
        new_string: lines(2, 3, 4, 6, 7, 8),
      },
    },
  ],
])("%j is held as %j", (toolCall, call) => {
  expect(describeCall({}, toolCall, "/a")).toMatchObject(call);
});

test.each([
  { recorded: [], told: ["a"], news: ["a"] },
  { recorded: ["a", "go"], told: ["a", "go", "go"], news: ["go"] },
  { recorded: ["a", "dropped"], told: ["a", "b"], news: ["b"] },
  { recorded: ["a", "b"], told: ["a\n\nb", "c"], news: ["c"] },
])("after $recorded, a session that tells of $told has the new prompts $news", ({ recorded, told, news }) => {
  const exchanges = told.map((prompt) => ({ prompt, updates: [] }));
  expect(newsIn(exchanges, recorded).map(({ prompt }) => prompt)).toEqual(news);
});
