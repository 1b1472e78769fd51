import type { Header, Notice } from "../../core/dashboard/header.js";
import { statusWords } from "../../core/report/facts.js";
import { LOOKS } from "../render/style.js";
import { tail, widthOf, wrap } from "../render/width.js";
import { hintFor } from "./bindings.js";
import { hints, type Line, lineWidth, spanOf, spread } from "./text.js";

function titleLine({ name, runId, status, time, cost }: Header, width: number): Line {
  const tone = status === "cancelling" ? "yellow" : LOOKS[status].tone;
  return spread(
    [
      [name, "bold"],
      [`  run ${runId}`, "dim"],
    ],
    [[statusWords(status), tone, "bold"], [`  ${[time, cost].filter(Boolean).join("  ")}`]],
    width,
  );
}

function progressLine({ ended, tally, total }: Header, width: number): Line {
  const length = Math.min(40, Math.floor(width / 4));
  const cellsFor = (count: number): number => Math.ceil((length * count) / Math.max(1, total));
  const bar: Line = [];
  let done = 0;
  for (const { status, count } of ended) {
    bar.push(["━".repeat(cellsFor(done + count) - cellsFor(done)), LOOKS[status].tone]);
    done += count;
  }
  return [
    ...bar,
    ["─".repeat(length - cellsFor(done)), "dim"],
    [` ${done}/${total}`, "bold"],
    ...tally.flatMap(
      ({ status, count }): Line => [[`  ${count} ${statusWords(status)}`, LOOKS[status].tone]],
    ),
  ];
}

function noticeLine(notice: Notice, gap: string, width: number): Line {
  const { subject, offer, edit, text } = notice;
  const start: Line = subject ? [[`! ${subject}${gap}`, "yellow", "bold"]] : [];
  const keys = offer ? hints([hintFor(offer)]) : [];
  const room = width - lineWidth([...start, ...keys]) - 2;
  const said = edit && widthOf(text) > room ? tail(edit, room) : text;
  const line = [...start, spanOf({ ...notice, text: said })];
  return offer ? spread(line, keys, width) : line;
}

export function headerLines(header: Header, width: number): Line[] {
  const { needs, moreNeeds, notices, attachCommand } = header;
  const more = spread([[`  and ${moreNeeds} more`, "yellow"]], hints([["tab", "next"]]), width);
  // The command is wrapped and not clipped, since a command that is cut short is of no use.
  const command = attachCommand ? wrap(`Panes: ${attachCommand}`, width, true) : [];
  return [
    titleLine(header, width),
    progressLine(header, width),
    ...needs.map((need) => noticeLine(need, "  ", width)),
    ...(moreNeeds > 0 ? [more] : []),
    ...notices.map((notice) => noticeLine(notice, " ", width)),
    ...command.map((row): Line => [[row, "dim"]]),
  ];
}
