import { describe, expect, test } from "vitest";
import { alive, gate, kill, Project } from "../support/project.js";
import { puppet, Stage } from "./stage.js";

const rpc = (message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;

describe("the timeout runs on once nobody waits for", () => {
  const open = () => Stage.open({ tasks: { a: { run: puppet("a"), timeout: "5s" } } });

  test.each([
    ["a question", ["ask", "Q"], "question.asked"],
    ["a held call", ["hold", "--key", "k"], "approval.requested"],
  ])("%s", async (_, words, event) => {
    const stage = await open();
    const waiter = (await stage.worker("a"))(...words);
    await stage.event(event);
    await kill(waiter.child.pid);
    expect((await stage.finished()).tasks[0].error.code).toBe("timed_out");
  });

  test("a cancelled MCP request", async () => {
    const stage = await open();
    const { child } = stage.start(["mcp"], { env: await stage.envOf("a"), input: null });
    child.stdin.write(
      rpc({ id: 1, method: "tools/call", params: { name: "ask", arguments: { text: "Q" } } }),
    );
    await stage.event("question.asked");
    child.stdin.write(rpc({ method: "notifications/cancelled", params: { requestId: 1 } }));
    expect((await stage.finished()).tasks[0].error.code).toBe("timed_out");
  });

  test("a question whose runner has died too", async () => {
    const stage = await open();
    const waiter = (await stage.worker("a"))("ask", "Q");
    await stage.event("question.asked");
    await stage.killRunner();
    await kill(waiter.child.pid);
    await stage.event("worker.timed_out");
  });
});

test("a question that was left is still pending, and stops the clock again for whoever asks again", async () => {
  const stage = await Stage.open({ tasks: { a: puppet("a") } });
  const worker = await stage.worker("a");
  const first = worker("ask", "Q");
  await stage.event("question.asked");
  await kill(first.child.pid);
  await stage.event("inbox.left");
  expect(await stage.status()).toMatchObject({ questions: [{ id: "q1" }], tasks: [{ status: "running" }] });
  const second = worker("ask", "Q");
  await stage.event("inbox.joined");
  expect((await stage.task("a")).waiting.on).toBe("answer");
  await stage.ok("answer", "q1", "A");
  expect((await second.done).stdout).toBe("A\n");
});

test("a killed hold's command is ended, with its daemon, before the key is offered again", async () => {
  const stage = await Stage.open({ tasks: { a: puppet("a") } });
  const worker = await stage.worker("a");
  const command = `(perl -MPOSIX -e 'setsid; exec "sh", "-c", q(echo $$ > daemon; exec sleep 600)' &); echo $$ > up; ${gate("never")}`;
  const hold = () => worker("hold", "--key", "k", "--", "sh", "-c", command);
  const first = hold();
  await stage.event("approval.requested");
  await stage.ok("approve", "a1");
  const pids = [await stage.written("up"), await stage.written("daemon")].map(Number);
  await kill(first.child.pid);
  hold();
  await stage.event("approval.requested", { repeats: "a1" });
  expect(pids.filter(alive)).toEqual([]);
  expect((await stage.task("a")).attempts).toMatchObject([{ outcome: null }]);
});

test.each(["hold --key k", "add kid"])(
  "%s refuses an argument that is not UTF-8, and passes on one that is",
  async (words) => {
    const run = (bytes) => `paneward ${words} -- touch "$(printf 'caf${bytes}')"`;
    const project = new Project({
      approvals: { mode: "auto" },
      tasks: { bad: run("\\351"), good: { run: run("\\357\\277\\275") } },
    });
    const { json } = await project.run().done;
    expect(json.tasks.slice(0, 2).map(({ attempts }) => attempts[0].exitCode)).toEqual([3, 0]);
    expect((await project.cli(["logs", "bad"])).stdout).toContain("is not UTF-8");
  },
);
