import { StringDecoder } from "node:string_decoder";
import { chosenRun } from "../chosen-run.js";
import { EXIT, type Invocation, pour } from "../invocation.js";
import { meantTask } from "../meant-task.js";
import { createColourFilter } from "../render/colour-filter.js";

export default async function logs(
  invocation: Invocation<{ attempt?: number; follow?: boolean; raw?: boolean }>,
): Promise<number> {
  const { options } = invocation;
  const run = chosenRun(invocation, "read");
  const taskId = await meantTask(invocation, run, invocation.args[0] ?? "");
  const chunks = run.logs(taskId, options);
  const decoder = new StringDecoder();
  if (options.json) {
    // The start of the JSON is held back until the first chunk, so that an unknown task prints only an error document.
    let opening = `{"taskId": ${JSON.stringify(taskId)}, "output": "`;
    for await (const chunk of chunks) {
      await pour(opening + JSON.stringify(decoder.write(Buffer.from(chunk))).slice(1, -1));
      opening = "";
    }
    await pour(`${opening}${decoder.end()}"}\n`);
  } else if (process.stdout.isTTY && !options.raw) {
    const filter = createColourFilter();
    for await (const chunk of chunks) await pour(filter(decoder.write(Buffer.from(chunk))));
    await pour("\x1b[0m");
  } else {
    for await (const chunk of chunks) await pour(chunk);
  }
  return EXIT.success;
}
