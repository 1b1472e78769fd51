import { expect, test } from "vitest";
import { createDiagnostics } from "../../src/runner/diagnostics.js";
import { Project } from "../support/project.js";

test("a diagnostic holds no secret's value, whichever environment it is from", () => {
  const project = new Project();
  const warn = createDiagnostics(project.dir, () => [
    { API_KEY: "sk-12345678", HOME: "/home/me" },
    { db_password: "hunter22" },
  ]);
  warn("It failed.", new Error("refused sk-12345678 and hunter22 in /home/me"));
  const { msg, error } = JSON.parse(project.read("diagnostics.log"));
  expect([msg, error.split("\n")[0]]).toEqual([
    "It failed.",
    "Error: refused [API_KEY] and [db_password] in /home/me",
  ]);
});
