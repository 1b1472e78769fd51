import { expect, test } from "vitest";
import { holdRequestFor } from "../../src/agents/hold-request.js";
import { ask } from "../../src/broker/client.js";
import { brokerSocket } from "../../src/wire/socket-folder.js";
import { lacks } from "../support/programs.js";
import { gate, Project } from "../support/project.js";
import { Terminal } from "../support/terminal.js";

const ID = "port-packages-acme-billing";

/** A run whose agent holds an edit, as its permission hook would. */
async function holdingAnEdit(file = "src/cart.js") {
  const project = new Project({
    agents: { own: { command: `echo "$PANEWARD_TOKEN" > token; ${gate("go")}` } },
    tasks: { [ID]: { agent: "own", prompt: "Go." }, "port-packages-acme-auth": "true" },
  });
  project.write(file, "first\nlimit = 10\n");
  await project.cli(["run", "--detach", "--run-id", "r1"]);
  const token = await project.written("token");
  const input = { file_path: project.path(file), old_string: "10", new_string: "20\x1b[2J" };
  const plan = { adapter: "claude", cwd: project.dir };
  const request = holdRequestFor({ input: { tool_name: "Edit", tool_input: input }, plan, agent: {} });
  await ask(
    { socket: brokerSocket(project.socketFolder()), runDir: project.runDir(), token },
    "hold",
    request,
  );
  return project;
}

test("approvals shows a held edit as a diff, and a decided one without reading the file", async () => {
  const project = await holdingAnEdit();
  expect((await project.cli(["approvals"])).stdout).toContain(
    [
      "(edit): Edit: src/cart.js",
      "--- src/cart.js",
      "+++ src/cart.js",
      "@@ -1,2 +1,2 @@",
      " first",
      "-limit = 10",
      "+limit = 20\\x1b[2J\n",
    ].join("\n    │ "),
  );
  expect((await project.status()).approvals[0].diff).toContain("\n first\n");
  await project.cli(["approve", "a1"]);
  const [{ diff, input }] = (await project.cli(["approvals", "--json"])).json.approvals;
  expect([diff, input]).toEqual([expect.stringContaining("@@\n-10\n+20"), expect.stringMatching(/^Edit \{/)]);
});

test.skipIf(lacks("tmux"))("the dashboard tells like ids apart, and shows the edit as a diff", async () => {
  const project = await holdingAnEdit("packages/acme-billing/src/components/checkout/cart.js");
  const terminal = new Terminal(project, ["watch"]);
  await terminal.shows(/! port-…acme-billing +….*\/checkout\/cart\.js +a review/);
  await terminal.shows(/port-…acme-billing .*\n.*port-…acme-auth /);
  await terminal.press("a", /│ -limit = 10\n +│ \+limit = 20\\x1b/);
  await terminal.press("y", "Approved a1.");
  expect(project.events("approval.decided")[0].data.status).toBe("approved");
});
