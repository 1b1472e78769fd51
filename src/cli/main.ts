import type { Environment } from "../core/team.js";
import type { Spares } from "../os/spares.js";
import { runToExit } from "./run-to-exit.js";

// Built as paneward.bundle.cjs, which has every command.

export function runCommand(words: string[], spares: Spares | undefined): void {
  const [name, ...args] = words;
  const env = { ...process.env } as Environment;
  runToExit(words, async () => {
    try {
      // paneward itself calls these two, with nothing to parse.
      const unparsed = { args, options: {}, cwd: ".", env };
      if (name === "acp") return await (await import("./commands/acp.js")).default(unparsed);
      if (name === "step") return await (await import("./commands/step.js")).default(unparsed);
      return await (await import("./program.js")).runProgram(words, { env, spares });
    } catch (error) {
      if (name !== "dispatch") throw error;
      return (await import("./commands/dispatch.js")).printRefusal(error);
    } finally {
      spares?.dismiss();
    }
  });
}
