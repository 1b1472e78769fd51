import { expect, test } from "vitest";
import { Tmux } from "../support/tmux.js";
import { puppet, Stage } from "./stage.js";

test("approvals lists oldest first, by task with its children, by status, and in pages", async () => {
  const stage = await Stage.open({
    approvals: { mode: "accept-edits" },
    tasks: { t: puppet("t"), u: puppet("u") },
  });
  const [t, u] = [await stage.worker("t"), await stage.worker("u")];
  await u("hold", "--key", "first", "--effect", "edit").done;
  t("ask", "Region?");
  await stage.event("question.asked");
  await t("add", "kid", "--", "paneward", "hold", "--key", "last").done;
  await stage.event("approval.requested", { id: "a2" });

  const list = async (...flags) => {
    const { approvals, questions, next } = await stage.ok("approvals", ...flags);
    return [[...approvals, ...questions].map(({ id }) => id).join(), next];
  };
  expect(await list("--task", "t")).toEqual(["a2,q1", null]);
  expect(await list("--status", "approved")).toEqual(["a1", null]);
  expect(await list("--limit", "2")).toEqual(["a1,q1", "a1-q1"]);
  expect(await list("--limit", "2", "--cursor", "a1-q1")).toEqual(["a2", null]);
  expect((await stage.cli(["approvals"])).stdout).toMatch(
    /^a1 u approved.*\nq1 t asks.*\na2 t › kid wants approval/s,
  );
  expect((await stage.cli(["approvals", "--limit", "1"])).stdout).toContain(
    "paneward approvals --limit 1 --cursor a1-q0 --run r1",
  );
});

test("the user's own default holds until mode changes it, and again once that is cleared", async () => {
  const stage = new Stage({ tasks: { t: puppet("t") } });
  stage.write("config/paneward/config.yaml", "approvals:\n  mode: accept-edits\n");
  await stage.cli(["run", "--detach", "--run-id", "r1"], { env: { XDG_CONFIG_HOME: stage.path("config") } });
  const worker = await stage.worker("t");
  expect((await worker("hold", "--key", "a", "--effect", "edit").done).code).toBe(0);
  expect((await stage.ok("mode", "manual")).mode).toBe("manual");
  const held = worker("hold", "--key", "b");
  await stage.event("approval.requested", { id: "a2" });
  expect((await stage.cli(["approve", "a2", "--always"])).stdout).toBe(
    "Approved a2. The mode of t is auto.\n",
  );
  expect((await held.done).code).toBe(0);
  expect((await stage.ok("mode", "clear", "t")).mode).toBe("manual");
  expect((await stage.ok("mode", "default")).mode).toBe("accept-edits");
});

test("bad input and workers' tokens are refused, and change nothing", async () => {
  const stage = await Stage.open({ tasks: { t: puppet("t") } });
  const worker = await stage.worker("t");
  worker("hold", "--key", "k");
  await stage.event("approval.requested");
  const before = stage.events();
  const operator = (...args) => stage.start(args);
  for (const [caller, args, exitCode, code] of [
    [operator, ["mode", "yolo"], 3, "unknown_mode"],
    [operator, ["approve", "a9"], 1, "unknown_approval"],
    [operator, ["answer", "a1", "yes"], 1, "unknown_question"],
    [operator, ["approvals", "--cursor", "2"], 3, "bad_usage"],
    [operator, ["hold", "--key", "k"], 3, "not_a_worker"],
    [worker, ["hold"], 3, "bad_usage"],
    [worker, ["approve", "a1"], 1, "operator_only"],
    [worker, ["mode", "auto"], 1, "operator_only"],
    [worker, ["steer", "t", "Go."], 1, "operator_only"],
  ]) {
    const result = await caller(...args, "--json").done;
    expect([args, result.code, result.json.error.code]).toEqual([args, exitCode, code]);
  }
  expect(stage.events()).toEqual(before);
});

test("a question and an unread message survive a lost pane, and nothing is typed into the pane", async () => {
  const tmux = new Tmux();
  const run = 'answer=$(paneward ask Region?); paneward done "$answer, $(paneward inbox), $(paneward inbox)"';
  const stage = await Stage.open({ surface: "tmux", tasks: { t: run } }, { env: tmux.env });
  await stage.event("question.asked");
  const { paneId } = (await stage.event("surface.spawned")).data;
  await stage.ok("steer", "t", "Go $left.");
  expect(await tmux.shows(paneId, "paneward answer q1")).not.toContain("left");
  tmux.call("kill-pane", "-t", paneId);
  await stage.event("inbox.joined", { attempt: 2 });
  await stage.ok("answer", "q1", "north");
  expect((await stage.finished()).tasks[0].result).toBe("north, Go $left., ");
});

test("an agent's permission hook and MCP calls may take longer than the expiry", async () => {
  const agents = { fake: { extends: "claude", command: ["./fake"], preflight: "true" } };
  const stage = new Stage({
    approvals: { expireAfter: "10d" },
    agents,
    tasks: { t: { agent: "fake", prompt: "Work." } },
  });
  stage.write("fake", '#!/bin/sh\nfor word; do case $word in */claude-*.json) cp "$word" .;; esac; done\n', {
    mode: 0o700,
  });
  await stage.run().done;
  const [settings, mcp] = ["settings", "mcp"].map((name) => JSON.parse(stage.read(`claude-${name}.json`)));
  const expirySeconds = 10 * 24 * 3600;
  expect(settings.hooks.PermissionRequest[0].hooks[0].timeout).toBeGreaterThan(expirySeconds);
  expect(mcp.mcpServers.paneward.timeout).toBeGreaterThan(expirySeconds * 1000);
});
