import stringWidth from "string-width";

const CELL = { width: 8.4, height: 19 };
const MARGIN = 14;
const BACKGROUND = "#14171f";
const FOREGROUND = "#d7dbe4";
const COLOURS = ["#14171f", "#f0717a", "#7fd08a", "#ecc46b", "#2f5fb8", "#cf94f0", "#62cbe0", "#d7dbe4"];
const BRIGHT = { 0: "#6b7385", 7: "#ffffff" };

/** Which of left, right, up and down each character reaches. Fonts leave gaps between them, so they are drawn. */
const LINES = {
  "─": "lr",
  "━": "lr",
  "│": "ud",
  "┬": "lrd",
  "┴": "lru",
  "├": "rud",
  "┤": "lud",
  "┼": "lrud",
};

function restyled(style, code) {
  if (code === 0) return {};
  if (code === 1) return { ...style, bold: true };
  if (code === 2) return { ...style, dim: true };
  if (code === 39) return { ...style, colour: undefined };
  if (code === 49) return { ...style, ground: undefined };
  if (code >= 30 && code <= 37) return { ...style, colour: COLOURS[code - 30] };
  if (code >= 40 && code <= 47) return { ...style, ground: COLOURS[code - 40] };
  if (code >= 90 && code <= 97) return { ...style, colour: BRIGHT[code - 90] ?? COLOURS[code - 90] };
  return style;
}

/** Splits what `tmux capture-pane -e` prints into words, gaps and lines, each with its place and its style. */
function* piecesOf(capture) {
  let [row, column, style] = [0, 0, {}];
  for (const [text, codes] of capture.matchAll(/\x1b\[([\d;]*)m|\n| +|─+|━+|[!-~]+|./gu)) {
    if (codes !== undefined) style = codes.split(";").map(Number).reduce(restyled, style);
    else if (text === "\n") [row, column] = [row + 1, 0];
    else {
      const cells = stringWidth(text);
      yield { text, row, column, cells, ...style };
      column += cells;
    }
  }
}

const escaped = (text) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
const px = (number) => Number(number.toFixed(1));

function shapeOf({ text, row, column, cells, bold, dim, colour = FOREGROUND }) {
  const [left, top, width] = [column * CELL.width, row * CELL.height, cells * CELL.width].map(px);
  const faint = dim ? ' opacity=".55"' : "";
  const reaches = LINES[text[0]];
  if (reaches) {
    const ends = { l: `H${left}`, r: `H${px(left + width)}`, u: `V${top}`, d: `V${top + CELL.height}` };
    const path = [...reaches]
      .map((way) => `M${px(left + width / 2)} ${top + CELL.height / 2}${ends[way]}`)
      .join("");
    return `<path d="${path}" stroke="${colour}" stroke-width="${text[0] === "━" ? 3 : 1}"${faint}/>`;
  }
  if (text.trim() === "") return "";
  // Each word is placed by itself, so columns line up in whichever font the reader has.
  return `<text x="${left}" y="${top + 14}" fill="${colour}"${bold ? ' font-weight="bold"' : ""}${faint}>${escaped(text)}</text>`;
}

function groundOf({ row, column, cells, ground }) {
  const size = `width="${px(cells * CELL.width + 0.5)}" height="${CELL.height}"`;
  return ground
    ? `<rect x="${px(column * CELL.width)}" y="${row * CELL.height}" ${size} fill="${ground}"/>`
    : "";
}

/** Draws a captured terminal screen. */
export function terminalSvg(capture, { columns, rows, title }) {
  const [width, height] = [columns * CELL.width + 2 * MARGIN, rows * CELL.height + 2 * MARGIN].map(px);
  const pieces = [...piecesOf(capture)];
  const font = "'DejaVu Sans Mono', Menlo, Consolas, monospace";
  const lines = [
    `<svg xmlns="http://www.w3.org/2000/svg" role="img" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">`,
    `<title>${escaped(title)}</title>`,
    `<rect width="100%" height="100%" rx="8" fill="${BACKGROUND}"/>`,
    `<g transform="translate(${MARGIN} ${MARGIN})" font-family="${font}" font-size="14">`,
    ...pieces.map(groundOf),
    ...pieces.map(shapeOf),
    "</g>",
    "</svg>",
  ];
  return `${lines.filter(Boolean).join("\n")}\n`;
}
