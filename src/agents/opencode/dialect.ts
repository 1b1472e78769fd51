import type { Dialect } from "../acp/dialect.js";
import { textAt } from "../json.js";
import { configEnv } from "./config.js";

export const dialect: Dialect = {
  title: "opencode",
  versionsTried: "1.19.5",
  async setUp(start) {
    // Loaded on use: every runner with agents loads this file, and only the client needs HTTP.
    const [{ Server }, { listen }] = await Promise.all([import("./server.js"), import("./listen.js")]);
    const env = await configEnv(start);
    const server = await Server.plan(start.plan.cwd);
    return {
      args: ["acp", ...server.args],
      env: { ...env, ...server.env },
      listen: (client) => listen(server, client),
    };
  },
  keepsModel: true,
  steeredBy: "second-prompt",
  inputComesLate: true,
  thoughts: ["todowrite", "skill"],
  toolOf(toolCall) {
    const name = textAt(toolCall, "kind") === "other" ? textAt(toolCall, "firstTitle") : null;
    // It joins a server's name and a tool's with one underscore, so only paneward's own can be told apart.
    return name?.replace(/^paneward_(?=[a-z]+$)/, "mcp__paneward__") ?? null;
  },
  shellOf: (toolCall) => ({
    command: textAt(toolCall, "rawInput.command"),
    cwd: textAt(toolCall, "rawInput.workdir"),
  }),
  ownUi: {
    setUp: async (start, sessionId) => ({ args: ["--session", sessionId], env: await configEnv(start) }),
  },
};
