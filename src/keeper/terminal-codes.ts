/** Undoes what a full-screen program may have left on: screens, mouse, paste, keypad, margins, colours. */
export const RESET_MODES =
  "\x18\x1b[?2026l\x1b7\x1b[r\x1b8\x1b[?1047l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1004l\x1b[?1005l\x1b[?1006l" +
  "\x1b[?2004l\x1b[?1l\x1b>\x1b[?7h\x1b[?25h\x1b[4l\x1b[>4;0m\x1b[<99u\x1b[0 q\x1b(B\x0f\x1b[0m";

export const CLEAR_VISIBLE = "\x1b[H\x1b[2J";
export const CLEAR_SCREEN = `${CLEAR_VISIBLE}\x1b[3J`;

/** Questions to the terminal. Replayed, their answers would reach the worker as typing. */
export const QUERIES =
  /\x1b\[[>=?]?[\d;]*[cn]|\x1b\[\?u|\x1b\[>0?q|\x1b\[\??\d+\$p|\x1b\[1[4-9]t|\x1b\][\d;]+\w*;?\?(?:\x07|\x1b\\)/g;

export const MODE_CHANGES = /\x1b\[\?([\d;]{1,40})([hl])/g;

const SEQUENCES = /\x1b[\]P_^X][^\x07\x1b]*(?:\x07|\x1b\\)?|\x1b\[M...|\x1b\[[0-?]*[ -/]*[@-~]|\x1bO?./gs;

/** Whether input holds text, and not only control keys and the terminal's own answers. */
export function holdsText(keys: Buffer): boolean {
  return /[^\x00-\x20\x7f]/.test(keys.toString("latin1").replace(SEQUENCES, ""));
}

export function holdsCtrlC(keys: Buffer): boolean {
  return keys.includes(0x03);
}
