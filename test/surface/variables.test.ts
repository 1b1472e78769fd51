import { expect, test } from "vitest";
import { describesPane } from "../../src/surface/variables.js";

test.each([
  {
    env: { TMUX: "s", TMUX_PANE: "%1", TMUX_TMPDIR: "/t", HERDR_ENV: "1", MY_HERDR_X: "" },
    kept: ["TMUX_TMPDIR", "MY_HERDR_X"],
  },
  {
    env: { ZELLIJ: "0", ZELLIJ_SESSION_NAME: "work", ZELLIJ_PANE_ID: "1", ZELLIJ_SOCKET_DIR: "/z" },
    kept: ["ZELLIJ_SOCKET_DIR"],
  },
  { env: { TERM_PROGRAM: "tmux", TERM_PROGRAM_VERSION: "3.4" }, kept: [] },
  { env: { TERM_PROGRAM: "vscode" }, kept: ["TERM_PROGRAM"] },
  { env: { TERM_PROGRAM_VERSION: "1" }, kept: ["TERM_PROGRAM_VERSION"] },
])("of $env, a worker keeps $kept", ({ env, kept }) => {
  expect(Object.keys(env).filter((name) => !describesPane(name, env))).toEqual(kept);
});
