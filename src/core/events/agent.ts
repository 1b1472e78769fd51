import * as z from "zod/mini";
import { maybe, none, session, usage } from "./shapes.js";

/** Events about an attempt's coding agent. */
export const agentEvents = {
  /** `afresh` means that the agent starts a new session, because the session to continue had never been saved. */
  "agent.prompted": () => z.object({ promptFile: z.string(), resumed: z.boolean(), afresh: z.boolean() }),
  "agent.session": session,
  /** A person has cleared the conversation, or switched to another conversation. */
  "agent.switched": session,
  /** A turn has ended in an API error, which is left to the person at the keyboard. */
  "agent.erred": () => z.object({ message: z.string() }),
  "agent.working": none,
  "agent.replied": none,
  /** `keys` comes from the keeper, which cannot tell a prompt from the answer to a dialog. */
  "agent.typed": () => z.object({ source: z.enum(["keys", "prompt"]) }),
  "agent.interrupted": none,
  /** With `background`, no dialog is open. The agent's turn has ended, and a background task will wake the agent. */
  "agent.blocked": () =>
    z.object({ reason: z.string(), background: maybe(z.boolean()), remedy: maybe(z.string()) }),
  /** Everything that the attempt has used so far. `calls` is the number of model calls that this covers. */
  "agent.usage": () => z.object({ usage: usage(), calls: maybe(z.int()) }),
  "agent.turn_ended": () =>
    z.object({
      result: z.string(),
      resultFile: maybe(z.string()),
      backgroundTasks: z.int(),
      turn: maybe(z.int()),
    }),
};
