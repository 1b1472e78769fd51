import { expect, test } from "vitest";
import { gate } from "../support/project.js";
import { puppet, Stage } from "./stage.js";

test("a parent reads, steers and cancels its child by the name that it gave", async () => {
  const stage = await Stage.open({ tasks: { lead: puppet("lead"), test: `echo theirs; ${gate("never")}` } });
  const lead = await stage.worker("lead");
  const script = `echo mine; paneward ask Well?; ${gate("never")}`;
  expect((await lead("add", "test", "--json", "--", "sh", "-c", script).done).json.id).toBe("lead.test");
  await stage.event("question.asked");
  const logs = lead("logs", "test", "--follow");
  expect((await lead("approvals", "--task", "test").done).stdout).toContain("Well?");
  await lead("steer", "test", "Hurry").done;
  expect(stage.events("message.sent")).toMatchObject([{ taskId: "lead.test" }]);
  expect((await lead("cancel", "test").done).code).toBe(0);
  expect((await stage.status()).tasks.map(({ status }) => status)).toEqual([
    "running",
    "running",
    "cancelled",
  ]);
  expect((await logs.done).stdout).toContain("mine");
  expect((await stage.cli(["logs", "test"])).stdout).toBe("theirs\n");
});
