import type { SurfaceDriver } from "../kind.js";
import { tmuxCallerOf } from "./caller.js";
import { INSTALL_TMUX, runTmux } from "./client.js";
import { createTmuxProvider } from "./provider.js";

export const driver: SurfaceDriver = {
  createProvider: createTmuxProvider,
  program: { flag: "-V", oldest: "3.2", remedy: INSTALL_TMUX },
  async examine(env, { isInside, signal }) {
    if (isInside) await runTmux(tmuxCallerOf(env)?.socket ?? null, [["list-sessions"]], env, signal);
    return [];
  },
};
