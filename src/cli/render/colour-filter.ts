import { ESCAPE_SEQUENCES } from "../../core/plain-text.js";

const COLOUR = /^\x1b\[[\d;:]*m$/;
const UNFINISHED = /\x1b(\[[0-?]*[ -/]*|[\]P_^X][^\x07\x1b\n]{0,4096}|[ -/]*)$/;
const SEQUENCES_AND_CONTROLS = new RegExp(
  `${ESCAPE_SEQUENCES.source}|[\\x00-\\x07\\x0b\\x0c\\x0e-\\x1f\\x7f-\\x9f]`,
  "g",
);

/** Gives a function that keeps a stream's text and colours, and drops all else that could steer a terminal. */
export function createColourFilter(): (text: string) => string {
  let held = "";
  return (text) => {
    const all = held + text;
    held = UNFINISHED.exec(all)?.[0] ?? "";
    return all
      .slice(0, all.length - held.length)
      .replace(SEQUENCES_AND_CONTROLS, (code) => (COLOUR.test(code) ? code : ""));
  };
}
