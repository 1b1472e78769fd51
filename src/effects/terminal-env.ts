import type { Environment } from "../core/team.js";

/** Variables that name or lead to the caller's own terminal, window or terminal program. */
const CALLERS_TERMINAL = new RegExp(
  `^(${[
    "(GPG_|SSH_|SUDO_|_P9K_|_P9K_SSH_)?TTY|WINDOWID|TERMCAP|TERM_(PROGRAM(_VERSION)?|SESSION_ID|FEATURES)",
    "LC_TERMINAL(_VERSION)?|TERMINAL_EMULATOR|(VTE|XTERM|KONSOLE)_VERSION|WT_(SESSION|PROFILE_ID)",
    "STY|NVIM(_LISTEN_ADDRESS)?|VIM_TERMINAL|INSIDE_EMACS",
    "KITTY_(WINDOW_ID|PID|LISTEN_ON|PUBLIC_KEY)|WEZTERM_(PANE|UNIX_SOCKET)|ITERM_(SESSION_ID|PROFILE)",
    "ALACRITTY_(WINDOW_ID|SOCKET)|GHOSTTY_(RESOURCES_DIR|SURFACE_ID)|TILIX_ID",
    "(KONSOLE_DBUS|GNOME_TERMINAL|TERMINATOR)_\\w+",
  ].join("|")})$`,
);

/** Each of these programs prefers its own variable, and then its own settings, to `PAGER`. */
const PAGERS = ["", "GIT_", "GH_", "MAN", "SYSTEMD_", "AWS_", "PSQL_", "BAT_", "DELTA_"].map(
  (program) => `${program}PAGER`,
);

/** A worker's variables: the caller's, adjusted for a terminal that nobody may be watching. The task's `own` win. */
export function fitToTerminal(inherited: Environment, own: Environment, tty: boolean): Environment {
  const isCallers = (name: string): boolean =>
    CALLERS_TERMINAL.test(name) || (name === "WINDOW" && "STY" in inherited);
  return {
    ...Object.fromEntries(Object.entries(inherited).filter(([name]) => !isCallers(name))),
    ...Object.fromEntries(PAGERS.map((name) => [name, own.PAGER ?? "cat"])),
    // In a pane, the keeper replaces this with the pane's own `TERM`.
    ...(tty ? { TERM: "xterm-256color" } : {}),
    ...own,
  };
}
