import { existsSync } from "node:fs";
import type { SurfaceDriver } from "../kind.js";
import { listLeftoverTabs } from "./leftover-tabs.js";
import { createHerdrProvider } from "./provider.js";
import { herdrSocketPath } from "./socket-path.js";

export const driver: SurfaceDriver = {
  createProvider: createHerdrProvider,
  async examine(env, { isInside, signal }) {
    if (!isInside && !existsSync(herdrSocketPath(env))) return [];
    return (await listLeftoverTabs(env, { signal })).map(({ tabId, runId, closeCommand }) => ({
      kind: "herdr-tab",
      detail: `herdr's tab ${tabId} was run ${runId}'s, and has been restored as shells.`,
      remedy: closeCommand,
    }));
  },
};
