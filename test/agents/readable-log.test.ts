import { expect, test } from "vitest";
import { Project } from "../support/project.js";

test("any other agent's log is its output as plain text, and --raw keeps the bytes", async () => {
  const printed = "\x1b[31mred\x1b[0m\n10%\r100%\nend";
  const project = new Project({
    agents: { mine: "cat printed" },
    tasks: { a: { agent: "mine", prompt: "Go." } },
  });
  project.write("printed", printed);
  await project.run().done;
  const text = "red\n100%\nend\n";
  expect((await project.cli(["logs", "a"])).stdout).toBe(text);
  expect((await project.cli(["logs", "a", "--follow", "--json"])).json.output).toBe(text);
  expect((await project.cli(["logs", "a", "--raw"])).stdout).toBe(printed);
});
