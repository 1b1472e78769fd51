import { PassThrough } from "node:stream";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { ErrorCode, RequestIdSchema } from "@modelcontextprotocol/sdk/types.js";
import { formatBytes } from "../core/limits.js";
import { LineSplitter, parseObject } from "../wire/lines.js";
import { Outliner } from "./outline.js";

const REQUEST_BYTES = 10 * 1024 * 1024;

const TOO_LARGE = {
  code: ErrorCode.InvalidRequest,
  message: `A request may hold ${formatBytes(REQUEST_BYTES)}. Write the text to a file, and give the file's path instead.`,
};

/**
 * A stdio transport that answers an oversized request with an error and goes on. The SDK's own transport would close.
 */
export function boundedStdio(): StdioServerTransport {
  const fitting = new PassThrough();
  const transport = new StdioServerTransport(fitting, process.stdout, { maxBufferSize: Infinity });
  const [lines, outliner] = [new LineSplitter(REQUEST_BYTES), new Outliner()];
  const refuse = (outline: string): void => {
    const request = parseObject(outline);
    const id = RequestIdSchema.safeParse(request?.id).data;
    const isNotification = request !== null && id === undefined;
    if (!isNotification) void transport.send({ jsonrpc: "2.0", id, error: TOO_LARGE });
  };
  process.stdin.on("data", (chunk: Buffer) => {
    const outlines = outliner.push(chunk);
    for (const [index, line] of lines.push(chunk).entries()) {
      if (line === null) refuse(outlines[index] ?? "");
      else fitting.write(`${line}\n`);
    }
  });
  return transport;
}
