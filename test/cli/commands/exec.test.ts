import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { gate, Project } from "../../support/project.js";

test("runs its commands side by side, and fails if one does", async () => {
  const { code, stdout } = await new Project().cli([
    "exec",
    `${gate("a")}; echo broken; exit 7`,
    "touch a.open",
  ]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/Exited with code 7[\s\S]*broken/);
  expect(stdout).not.toContain("If you meant one");
});

test("single words that fail may have been meant as one command, and it says so", async () => {
  const project = new Project();
  expect((await project.cli(["exec", "echo", "no-such-word"])).stdout).toMatch(
    /meant one:\n {2}paneward exec 'echo no-such-word'\n$/,
  );
  expect((await project.cli(["exec", "echo", "true"])).stdout).not.toContain("meant one");
});

test("names each task after its command", async () => {
  const ids = {
    "echo run test:unit now": "echo-run-test:unit",
    "CI=1 /bin/echo -n Café": "echo-café",
    "echo a": "echo-a",
    "echo A": "echo-a-2",
    ":": "command",
    [`echo ${"語".repeat(200)}`]: `echo-${"語".repeat(27)}`,
  };
  const { code, json } = await new Project().cli(["exec", "--json", ...Object.keys(ids)]);
  expect([code, json.tasks.map(({ id }) => id)]).toEqual([0, Object.values(ids)]);
});

test.each([[[]], [["true", " "]]])("refuses %j, and starts nothing", async (commands) => {
  const project = new Project();
  expect((await project.cli(["exec", ...commands])).code).toBe(3);
  expect(existsSync(project.path(".paneward"))).toBe(false);
});
