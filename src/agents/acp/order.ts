import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { AgentDefinition } from "../../core/team.js";
import { writeWhole } from "../../os/files.js";

/** What the client needs to know of its attempt, beside the plan. */
export interface Order {
  title: string;
  program: string[];
  args: string[];
  model: string | null;
  role: string | null;
  errors: AgentDefinition["errors"];
  mayRetry: boolean;
  /** It is there for a person. */
  attended: boolean;
}

const orderFile = (attemptDir: string): string => join(attemptDir, "acp-order.json");

export function writeOrder(attemptDir: string, order: Order): void {
  writeWhole(orderFile(attemptDir), JSON.stringify(order));
}

export function readOrder(attemptDir: string): Order {
  return JSON.parse(readFileSync(orderFile(attemptDir), "utf8")) as Order;
}

export function modelArgs({ model }: Order): string[] {
  return model === null ? [] : ["--model", model];
}
