import type { Profile } from "../profile.js";
import type { Dialect } from "./dialect.js";
import { showEntry } from "./entries.js";
import { ACP_TOOLS } from "./tools.js";

type Own = Pick<Profile, "markers" | "guarded" | "unscreened" | "countsLate"> & {
  loadDialect(): Promise<{ dialect: Dialect }>;
};

/** The registry's entry for an agent that speaks ACP. */
export function acpProfile(own: Own): Profile {
  return {
    ...own,
    tools: ACP_TOOLS,
    asksInOwnUi: true,
    show: showEntry,
    showRecord: showEntry,
    async loadAdapter() {
      const [{ acpAdapter }, { dialect }] = await Promise.all([import("./adapter.js"), own.loadDialect()]);
      return { createAdapter: () => acpAdapter(dialect) };
    },
    loadHooks: () => import("./hooks.js"),
  };
}

/** Any agent that a team defines with `acp`. */
export const acp = acpProfile({
  markers: [],
  guarded: [],
  unscreened: "the calls that it makes without asking",
  countsLate: true,
  loadDialect: async () => ({ dialect: {} }),
});
