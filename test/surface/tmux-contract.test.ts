import { describe, test } from "vitest";
import { createTmuxProvider } from "../../src/surface/tmux/provider.js";
import { surfaceContract } from "../../src/testing/surface-contract.js";
import { lacks } from "../support/programs.js";
import { kill } from "../support/project.js";
import { Tmux } from "../support/tmux.js";

const cases = surfaceContract({
  start: () => new Tmux(),
  createProvider: (tmux) => createTmuxProvider({ PATH: process.env.PATH, ...tmux.env }, () => {}),
  closePane: (tmux, pane) => void tmux.call("kill-pane", "-t", pane.id),
  kill: (tmux) => kill(tmux.pid),
  stop: (tmux) => void tmux.call("kill-server"),
  restart: (tmux) => tmux.start(),
  freeze: (tmux) => void process.kill(tmux.pid, "SIGSTOP"),
  focusedPane: (tmux) => tmux.call("display-message", "-p", "-t", "user:", "#{pane_id}"),
  // A Tmux ends with its test.
  destroy: () => {},
});

describe.skipIf(lacks("tmux"))("on a real tmux, the provider", () => {
  for (const { name, run } of cases) test(name, run);
});
