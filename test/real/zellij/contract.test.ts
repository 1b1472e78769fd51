import { describe, test } from "vitest";
import { surfaceContract } from "../../../src/testing/surface-contract.js";
import { Zellij } from "../../support/zellij.js";

describe.each([
  { attached: true, client: "a client" },
  { attached: false, client: "no client" },
])("on a real Zellij with $client attached, the provider", ({ attached }) => {
  const cases = surfaceContract({
    start: () => Zellij.started({ attached }),
    createProvider: (zellij) => zellij.provider(),
    closePane: (zellij, pane) => zellij.act("close-pane", "--pane-id", pane.id),
    kill: (zellij) => zellij.kill(),
    stop: (zellij) => zellij.stop(),
    restart: (zellij) => zellij.start(),
    freeze: (zellij) => void process.kill(zellij.pid, "SIGSTOP"),
    focusedPane: attached
      ? async (zellij) => {
          if (!zellij.hasTyped) await zellij.type("typed");
          return zellij.focusedPane();
        }
      : undefined,
    // A Zellij ends with its test.
    destroy: () => {},
  });
  for (const { name, run } of cases) test(name, run);
});
