import { startRun } from "paneward";

const run = await startRun({
  team: { tasks: { find: 'paneward done "$(ls *.log)"' } },
  keepOpen: true,
  signal: AbortSignal.timeout(10 * 60_000),
});

for await (const event of run.events()) {
  if (event.type === "task.succeeded") console.log(`${event.taskId} is done`);
  if (event.taskId !== "find" || !["task.succeeded", "task.failed"].includes(event.type)) continue;
  const files = run.status().tasks[0].result?.split("\n").filter(Boolean) ?? [];
  for (const file of files) await run.add(`gzip ${file}`, ["gzip", "--", file]);
  await run.seal();
}

const { status } = await run.wait();
console.log(`The run has ${status}.`);
process.exitCode = status === "succeeded" ? 0 : 1;
