import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { installCopy } from "../support/machine.js";
import { attemptsOf, gate, kill, Project } from "../support/project.js";

const UNSHARE = ["unshare", "--map-root-user", "--pid", "--fork", "--mount-proc"];
/** Its own pids and /tmp, and the same project folder, which it keeps hold of as its current one. */
const container = (project) => [
  ...UNSHARE,
  "sh",
  "-c",
  'mount -t tmpfs tmpfs /tmp && mkdir -p "$0" && mount --no-canonicalize --bind . "$0" && cd "$0" && exec "$@"',
  project.dir,
];
const hasContainers = spawnSync(UNSHARE[0], [...UNSHARE.slice(1), "true"]).status === 0;

test.skipIf(!hasContainers).each(["runner and keeper", "keeper alone"])(
  "from a container, a run with its %s is refused, and goes on",
  async (live) => {
    const project = new Project({ tasks: { a: `echo a >> starts; ${gate("a")}` } });
    await project.run(["--detach"]).done;
    await project.event("worker.started");
    if (live === "keeper alone") await kill((await project.status()).runnerPid);
    const inside = { prefix: container(project), cli: installCopy(project, project.path("install")).cli };
    for (const command of ["resume", "cancel"]) {
      const { code, json } = await project.cli([command, "--json"], inside);
      expect([code, json.error]).toMatchObject([
        1,
        { code: "run_locked", message: expect.stringContaining("another container") },
      ]);
    }
    const seen = (await project.cli(["status", "--json"], inside)).json.status;
    expect(seen).toBe(live === "keeper alone" ? "interrupted" : "running");

    project.open("a");
    await project.cli([live === "keeper alone" ? "resume" : "watch"]);
    expect([attemptsOf(await project.status()), project.read("starts")]).toEqual([
      { a: ["headless:succeeded"] },
      "a\n",
    ]);
  },
);
