import type { Bytes } from "../terminal-codes.js";
import type { Screen } from "./screen.js";

/** Matches queries to the terminal. With its single capture group, `split` returns output and queries in turn. */
export const QUERIES =
  /(\x1b(?:\[(?:[>=]?0?c|\??\d+n|\?u|\?4m|>0?q|\??\d+\$p|(?:1[13-9]|2[01])(?:;\d)?t|\?\d;[14][\d;]*S)|Z|\](?:4|1\d|52);(?:[^\x07\x1b]{0,4096};)?\?(?:\x07|\x1b\\)|P[$+]q[^\x1b]*\x1b\\|_G[^\x1b;]*a=q[^\x1b]*\x1b\\))/;

/** A viewer's terminal's replies to the queries that are passed on to it. */
export const REPLIES =
  /\x1b(?:\[(?:\?[\d;]*[cS]|[456];\d+;\d+t)|\](?:4|1\d|52);[^\x07\x1b]*(?:\x07|\x1b\\)|P[01]\+r[^\x1b]*\x1b\\|_G[^\x1b]*\x1b\\)/g;

/** Our own answer to a query. `ask` is a query to pass to a viewer's terminal, which may have a better answer. */
export interface Answer {
  text: Bytes;
  ask?: Bytes;
}

const CELL_PIXELS = { width: 8, height: 16 };
/** xterm's first sixteen colours. */
const BASIC_COLOURS =
  "000000 cd0000 00cd00 cdcd00 0000ee cd00cd 00cdcd e5e5e5 7f7f7f ff0000 00ff00 ffff00 5c5cff ff00ff 00ffff ffffff".split(
    " ",
  );

function paletteColour(index: number): string {
  const hex = (level: number): string => level.toString(16).padStart(2, "0");
  const inCube = (place: number): string => {
    const step = Math.floor((index - 16) / place) % 6;
    return hex(step && 55 + 40 * step);
  };
  const grey = hex(8 + 10 * (Math.min(index, 255) - 232));
  const digits = BASIC_COLOURS[index] ?? (index < 232 ? [36, 6, 1].map(inCube).join("") : grey.repeat(3));
  return `rgb:${digits.replace(/../g, "$&$&/").slice(0, -1)}`;
}

/** Answers a query, which may ask for several colours. The default colours are light grey on black. */
function colourAnswers(screen: Screen, code: number, rest: string, end: Bytes): Answer[] {
  const answer = (name: string, index: number): Answer => {
    const set = /;(rgb:[^;]*)\x07$/.exec(screen.modes.settingOf(`]${name}`) ?? "")?.[1];
    return { text: `\x1b]${name};${set ?? paletteColour(index)}${end}`, ask: `\x1b]${name};?${end}` };
  };
  if (code === 4)
    return [...rest.matchAll(/(\d+);\?/g)].map(([, index]) => answer(`4;${index}`, Number(index)));
  return rest
    .split(";")
    .flatMap((part, offset) =>
      part === "?" ? answer(`${code + offset}`, code + offset === 11 ? 0 : 7) : [],
    );
}

function windowAnswer({ size: { cols, rows } }: Screen, code: number, query: Bytes): Answer {
  const { width, height } = CELL_PIXELS;
  if (code >= 20) return { text: `\x1b]${code === 20 ? "L" : "l"}\x1b\\` };
  if (code >= 18) return { text: `\x1b[${code - 10};${rows};${cols}t` };
  if (code === 16) return { text: `\x1b[6;${height};${width}t`, ask: query };
  if (code >= 14) return { text: `\x1b[${code - 10};${rows * height};${cols * width}t`, ask: query };
  return { text: code === 11 ? "\x1b[1t" : "\x1b[3;0;0t" };
}

function fixedAnswer({ modes }: Screen, query: Bytes): Bytes | undefined {
  if (/^\x1b(\[0?c|Z)/.test(query)) return "\x1b[?62;22c";
  if (/^\x1b\[=0?c/.test(query)) return "\x1bP!|00000000\x1b\\";
  if (/^\x1b\[>0?q/.test(query)) return "\x1bP>|paneward\x1b\\";
  if (query === "\x1b[?u") return `\x1b[?${modes.keyboard.current}u`;
  if (query === "\x1b[?4m") return modes.settingOf("otherKeys") ?? "\x1b[>4;0m";
  return undefined;
}

/** The answers to one match of `QUERIES`, as the screen is at this moment. */
export function answersTo(query: Bytes, screen: Screen): Answer[] {
  const [, code, rest = "", end = ""] = /^\x1b\](\d+);(.*?)(\x07|\x1b\\)$/s.exec(query) ?? [];
  if (code === "52")
    return [{ text: `\x1b]52;${rest.slice(0, -1).replace(/[^\w;]/g, "")}${end}`, ask: query }];
  if (code) return colourAnswers(screen, Number(code), rest, end);
  if (query.endsWith("t")) return [windowAnswer(screen, Number.parseInt(query.slice(2), 10), query)];
  if (query.startsWith("\x1bP+")) return [{ text: "\x1bP0+r\x1b\\", ask: query }];
  // A terminal that shows no pictures says so by giving no answer.
  if (query.startsWith("\x1b_") || query.endsWith("S")) return [{ text: "", ask: query }];
  const text = fixedAnswer(screen, query) ?? screen.read((emulator) => emulator.write(Buffer.from(query)));
  return [{ text: text ?? "" }];
}
