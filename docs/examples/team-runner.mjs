import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createSurfaceController } from "paneward";

const SAVED = "team-runner.json";
const stages = [{ build: "npm run build", lint: "npm run lint" }, { test: "npm test" }];

// Started again after a crash, this adopts the live workers and skips the finished ones.
const controller = await createSurfaceController({
  snapshot: existsSync(SAVED) ? JSON.parse(readFileSync(SAVED, "utf8")) : undefined,
});

function save() {
  writeFileSync(`${SAVED}.new`, JSON.stringify(controller.snapshot()));
  renameSync(`${SAVED}.new`, SAVED);
}

async function runStage(commands) {
  const outcomes = new Map();
  for (let ids = Object.keys(commands); ids.length > 0; ) {
    save();
    const spawned = ids.map((id) => controller.spawn({ id, run: commands[id] }));
    for (const ended of await Promise.all(spawned)) {
      console.log(`${ended.id}: ${ended.outcome} (${ended.surface})`);
      outcomes.set(ended.id, ended.outcome);
    }
    // Workers that lost their panes go again, headless, with their resume notes.
    ids = controller.drainDegraded().map(({ id }) => id);
  }
  return [...outcomes.values()].every((outcome) => outcome === "succeeded");
}

let passed = true;
for (const stage of stages) passed &&= await runStage(stage);
await controller.close();
rmSync(SAVED);
process.exitCode = passed ? 0 : 1;
