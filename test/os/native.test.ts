import { realpathSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { installCopy } from "../support/machine.js";
import { Project } from "../support/project.js";

test.each(["nothing", "a damaged file"])(
  "a link that leads to %s is made again, and then used",
  async (target) => {
    const project = new Project({ tasks: { a: "true" } });
    const { folder, cli } = installCopy(project);
    const link = join(folder, "dist/koffi.cache");
    if (target !== "nothing") project.write("other.node", "junk");
    symlinkSync(project.path("other.node"), link);
    expect((await project.cli(["run"], { cli })).code).toBe(0);
    expect(realpathSync(link)).toMatch(/node_modules\/@koromix\/.*\.node$/);

    rmSync(join(folder, "node_modules/koffi"), { recursive: true });
    expect((await project.cli(["run"], { cli })).code).toBe(0);
  },
);
