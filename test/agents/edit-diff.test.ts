import { expect, test } from "vitest";
import { editDiff } from "../../src/agents/edit-diff.js";
import { inputOf } from "../../src/agents/tool-call.js";
import { Project } from "../support/project.js";

function diffOf(tool, input, readsFile = true) {
  const project = new Project();
  project.write("a.txt", "one\ntwo\ntwo\n");
  return editDiff(inputOf({ tool, input }).replaceAll("DIR", project.dir), project.dir, readsFile);
}

const file_path = "DIR/a.txt";
const first = "@@ -1,3 +1,3 @@\n-one\n+$&\n two\n two";

test.each([
  ["Edit", { file_path, old_string: "one", new_string: "$&" }, first],
  ["MultiEdit", { file_path, edits: [{ old_string: "one", new_string: "$&" }] }, first],
  ["edit", { path: "a.txt", oldText: "one", newText: "$&" }, first],
  ["edit", { path: "a.txt", edits: [{ oldText: "one", newText: "$&" }] }, first],
  ["Write", { file_path, content: "$&\ntwo\ntwo\n" }, first],
  ["Write", { file_path, content: "one\ntwo\ntwo\n" }, "@@ no change @@"],
  [
    "Edit",
    { file_path, old_string: "two", new_string: "2", replace_all: true },
    "@@ -1,3 +1,3 @@\n one\n-two\n-two\n+2\n+2",
  ],
  ["Edit", { file_path, old_string: "two", new_string: "2" }, "@@ where it occurs @@\n-two\n+2"],
  ["Edit", { file_path, old_string: "six", new_string: "6" }, "@@ where it occurs @@\n-six\n+6"],
])("%s %j is a diff with a relative path", (tool, input, changes) => {
  expect(diffOf(tool, input)).toBe(`--- a.txt\n+++ a.txt\n${changes}`);
});

test("a file that is not read shows only what the call holds, and its name cannot forge a line", () => {
  expect(diffOf("Write", { file_path, content: "new\n" }, false)).toMatch(/@@ the whole file @@\n\+new$/);
  expect(diffOf("Write", { file_path: "/etc/a\n+b", content: "" })).toContain("--- /etc/a\\n+b\n");
});

test("a patch is shown as it is, with relative paths", () => {
  expect(diffOf("apply_patch", { command: "*** Add File: DIR/b.txt\n+new\n" })).toBe(
    "*** Add File: b.txt\n+new",
  );
});

test.each([
  ["Edit", { file_path, old_string: "one", new_string: "1", chmod: 777 }],
  ["Write", { file_path, path: "b.txt", content: "" }],
  ["Bash", { command: "*** Add File: b.txt" }],
  ["mcp__drive__upload", { path: "a.txt", content: "" }],
])("%s %j has no diff, which would hide a part of it", (tool, input) => {
  expect(diffOf(tool, input)).toBeNull();
});
