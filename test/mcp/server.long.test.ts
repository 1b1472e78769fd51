import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ErrorCode } from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished, test } from "vitest";
import { puppet, puppetAgent, Stage } from "../broker/stage.js";
import { CLI, gate, Project } from "../support/project.js";

async function connect(team) {
  const stage = await Stage.open(team);
  const env = { ...stage.env, ...(await stage.envOf("lead")) };
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp"], env, cwd: stage.dir }),
  );
  onTestFinished(() => client.close());
  const call = async (name, input, options = {}) => {
    const { content, isError = false } = await client.callTool(
      { name, arguments: input },
      undefined,
      options,
    );
    return { text: content[0].text, isError };
  };
  return { stage, client, call };
}

const commandLead = { concurrency: 1, tasks: { lead: puppet("lead") } };

test("a lead adds two children over MCP, reads their results and reports its own", async () => {
  const { stage, client, call } = await connect(commandLead);
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual([
    "note",
    "ask",
    "hold",
    "add",
    "wait",
    "retry",
    "answer",
    "done",
  ]);
  expect(tools[3].inputSchema).toMatchObject({
    required: ["id"],
    properties: { run: { description: expect.any(String) } },
  });

  await call("note", { text: "splitting" });
  await call("add", { id: "one", run: "paneward done first" });
  await call("add", { id: "two", run: "echo second", needs: ["one"] });
  expect((await call("add", { id: "one", run: "false" })).text).toContain("was added before");
  expect((await call("wait", { id: "two" })).text).toMatch(/succeeded.\n```text\nsecond\n/);
  expect((await call("wait", { id: "one" })).text).toMatch(/succeeded.\n```text\nfirst\n/);
  // `done` ends the worker's processes, this server among them, so its reply may never be written.
  await call("done", { result: "both" }).catch((error) =>
    expect(error.code).toBe(ErrorCode.ConnectionClosed),
  );
  expect(await stage.finished()).toMatchObject({
    status: "succeeded",
    tasks: [{ result: "both" }, { id: "one" }, { id: "two" }],
  });
  expect(stage.events("worker.noted", { text: "splitting" })).toHaveLength(1);
});

test("wait returns early with a child's question, which the parent answers", async () => {
  const { call } = await connect(commandLead);
  await call("add", { id: "kid", run: 'paneward done "$(paneward ask Colour?)"' });
  expect((await call("wait", { id: "kid" })).text).toMatch(
    /question q1.*Colour\?.*call wait for "kid" again/s,
  );
  await call("answer", { id: "q1", text: "teal" });
  expect((await call("wait", { id: "kid" })).text).toContain("teal");
});

test("ask gives the operator's answer, and a denied hold is an error with the reason", async () => {
  const { stage, call } = await connect(commandLead);
  const [asked, held] = [call("ask", { text: "Region?" }), call("hold", { key: "k", summary: "Drop it" })];
  await Promise.all([stage.event("question.asked"), stage.event("approval.requested")]);
  await stage.ok("answer", "q1", "north");
  await stage.ok("deny", "a1", "--reason", "Too risky.");
  expect(await asked).toEqual({ text: "north", isError: false });
  expect(await held).toEqual({ text: expect.stringContaining("denied: Too risky."), isError: true });
});

test("a command that an agent adds as a child is held like its other commands", async () => {
  const { stage, call } = await connect(puppetAgent);
  const denied = call("add", { id: "kid", run: "touch bad" });
  expect((await stage.event("approval.requested")).data.input).toContain("touch bad");
  await stage.ok("deny", "a1");
  expect((await denied).isError).toBe(true);
  expect(stage.events("task.added")).toEqual([]);

  const approved = call("add", { id: "kid", run: "echo good" });
  await stage.event("approval.requested", { id: "a2" });
  await stage.ok("approve", "a2");
  await approved;
  expect((await call("add", { id: "kid", run: "echo good" })).text).toContain("was added before");
  expect((await call("wait", { id: "kid" })).text).toContain("good");
});

test("the check that an agent gives a child is held too, and again for a retry", async () => {
  const { stage, call } = await connect(puppetAgent);
  const added = call("add", { id: "kid", run: "true", check: "exit 5" });
  expect((await stage.event("approval.requested")).data.input).toContain("true\nIts check:\nexit 5");
  await stage.ok("approve", "a1");
  await added;
  expect((await call("wait", { id: "kid" })).text).toContain("Its check exited with code 5");

  for (const [id, tool, input, held] of [
    ["a2", "retry", { id: "kid" }, "exit 5"],
    ["a3", "add", { id: "other", agent: "claude", prompt: "Go.", check: "touch bad" }, "touch bad"],
  ]) {
    const called = call(tool, input);
    expect((await stage.event("approval.requested", { id })).data.input).toContain(held);
    await stage.ok("deny", id);
    expect((await called).isError).toBe(true);
  }
  expect(stage.events("task.added")).toHaveLength(1);
});

test("an agent's failed child is held again, for a retry and for new work, but not for a replay", async () => {
  const { stage, call } = await connect(puppetAgent);
  async function decided(verb, id, tool, input) {
    const called = call(tool, { id: "kid", ...input });
    const held = (await stage.event("approval.requested", { id })).data.input;
    await stage.ok(verb, id);
    const { isError } = await called;
    return { held, isError, report: (await call("wait", { id: "kid" })).text };
  }
  const bad = { run: "echo x >> ran; exit 3" };
  await decided("approve", "a1", "add", bad);
  expect((await call("add", { id: "kid", ...bad })).text).toContain("was added before");
  expect((await decided("approve", "a2", "retry")).held).toContain(bad.run);
  expect((await decided("deny", "a3", "add", { run: "echo y >> ran" })).isError).toBe(true);
  expect((await decided("approve", "a4", "add", { run: "echo good" })).report).toMatch(/succeeded.*good/s);
  expect(stage.read("ran")).toBe("x\nx\n");
  for (const id of ["kid", "lead"]) expect((await call("retry", { id })).isError).toBe(true);
});

test("a wait that the client cancels gives the parent its slot back", async () => {
  const { stage, call } = await connect(commandLead);
  await call("add", { id: "kid", run: gate("kid") });
  const abort = new AbortController();
  const waiting = call("wait", { id: "kid" }, { signal: abort.signal });
  await stage.event("child.awaited");
  abort.abort();
  await expect(waiting).rejects.toThrow();
  await stage.event("child.returned", { ended: false });
  expect((await stage.task("lead")).status).toBe("running");
});

test("bad input is an error that the model can read, and the server goes on", async () => {
  const { call } = await connect(commandLead);
  expect(await call("wait", { id: "lead" })).toEqual({
    text: expect.stringContaining("no child of"),
    isError: true,
  });
  expect(await call("add", { id: "kid", agent: "claud", prompt: "x" })).toEqual({
    text: expect.stringContaining("claude"),
    isError: true,
  });
  expect((await call("add", { id: "kid", run: "true", cwd: "/" })).isError).toBe(true);
  expect((await call("note", { text: "fine" })).isError).toBe(false);
});

test("a request of 11 MiB gets an error reply, and the server goes on", async () => {
  const { call } = await connect(commandLead);
  const text = '"id":7}\\'.padEnd(11 * 1024 * 1024, "x");
  await expect(call("note", { text }, { timeout: 20_000 })).rejects.toThrow(/may hold 10 MiB/);
  expect((await call("note", { text: "fine" })).isError).toBe(false);
});

test("a child may have the name of another task, and its command is held only once", async () => {
  const { stage, call } = await connect({
    ...puppetAgent,
    tasks: { ...puppetAgent.tasks, test: "echo theirs" },
  });
  const added = call("add", { id: "test", run: "echo mine" });
  await stage.event("approval.requested");
  await stage.ok("approve", "a1");
  expect(await added).toMatchObject({ isError: false, text: expect.stringContaining("lead.test") });
  expect((await call("add", { id: "test", run: "echo other" })).text).toContain("was added before");
  expect((await call("wait", { id: "test" })).text).toMatch(/"test".*succeeded.*mine/s);
});

test("the server exits when its input ends, even in mid-wait", async () => {
  const stage = await Stage.open(commandLead);
  const server = stage.start(["mcp"], { env: await stage.envOf("lead"), input: null });
  const request = {
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params: { name: "ask", arguments: { text: "Well?" } },
  };
  server.child.stdin.write(`${JSON.stringify(request)}\n`);
  await stage.event("question.asked");
  server.child.stdin.end();
  expect((await server.done).code).toBe(0);
});

test("outside a worker, the server refuses to start", async () => {
  expect(await new Project().cli(["mcp"])).toMatchObject({
    code: 3,
    stdout: "",
    stderr: expect.stringContaining("PANEWARD_TOKEN"),
  });
});
