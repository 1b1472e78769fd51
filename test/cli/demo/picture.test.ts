import { expect, test } from "vitest";
import { terminalSvg } from "../../../scripts/terminal-svg.mjs";

test("a screen's words are drawn in their cells and colours, as text", () => {
  const svg = terminalSvg("漢 \x1b[1;32m<ok>\x1b[0m\n  next", { columns: 10, rows: 2, title: "a & b" });
  expect(svg).toContain("<title>a &#38; b</title>");
  expect(svg).toContain('<text x="25.2" y="14" fill="#7fd08a" font-weight="bold">&#60;ok&#62;</text>');
  expect(svg).toContain('<text x="16.8" y="33" fill="#d7dbe4">next</text>');
});
