import { join } from "node:path";
import { expect, test } from "vitest";
import { readUserApprovalMode } from "../../src/team/user-config.js";
import { folderWith } from "./support.js";

const FILE = "paneward/config.yaml";

test("the mode comes from the XDG folder, else from ~/.config", async () => {
  const HOME = folderWith({
    [`.config/${FILE}`]: "approvals: {mode: auto}",
    [`xdg/${FILE}`]: "approvals:\r\n  Mode: Manual",
  });
  expect(await readUserApprovalMode({ HOME })).toBe("auto");
  expect(await readUserApprovalMode({ HOME, XDG_CONFIG_HOME: "" })).toBe("auto");
  expect(await readUserApprovalMode({ HOME, XDG_CONFIG_HOME: join(HOME, "xdg") })).toBe("manual");
});

test.each([[{}], [{ [FILE]: "# nothing yet" }]])("%j chooses no mode", async (files) => {
  expect(await readUserApprovalMode({ XDG_CONFIG_HOME: folderWith(files) })).toBeNull();
});

test("an unknown mode is refused with the file and the line", async () => {
  const XDG_CONFIG_HOME = folderWith({ [FILE]: "approvals:\n  mode: always" });
  await expect(readUserApprovalMode({ XDG_CONFIG_HOME })).rejects.toMatchObject({
    kind: "usage",
    message: expect.stringContaining("config.yaml:2: approvals.mode must be manual, accept-edits or auto"),
  });
});
