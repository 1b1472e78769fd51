import { StringDecoder } from "node:string_decoder";
import { plainOutput } from "../../core/plain-text.js";
import { createColourFilter } from "../render/colour-filter.js";

/** A line that goes on past this is broken, so that memory does not grow with it. */
const LONGEST_LINE = 1024 * 1024;
const RESET = "\x1b[0m";
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f]/;

/** A colour ends with its line, since the next line may be another task's. */
function withColours(line: string): string {
  const plain = plainOutput(line);
  const coloured = createColourFilter()(line.slice(line.lastIndexOf("\r") + 1));
  // A line that was redrawn by other means than a carriage return is shown as plain text.
  return coloured.includes("\x1b") && plainOutput(coloured) === plain ? coloured + RESET : plain;
}

/** Gives a function that turns the chunks of one log into whole lines that are safe to print. Null is the log's end. */
export function createLineMaker(coloured: boolean): (chunk: Buffer | null) => string[] {
  const decoder = new StringDecoder();
  const clean = coloured ? withColours : plainOutput;
  let begun = "";
  return (chunk) => {
    const lines = (begun + (chunk ? decoder.write(chunk) : decoder.end())).split("\n");
    begun = lines.pop() ?? "";
    if (begun !== "" && (!chunk || begun.length > LONGEST_LINE)) {
      lines.push(begun);
      begun = "";
    }
    return lines
      .map((line) => (line.endsWith("\r") ? line.slice(0, -1) : line))
      .map((line) => (CONTROLS.test(line) ? clean(line) : line));
  };
}
