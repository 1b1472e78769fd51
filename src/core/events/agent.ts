import * as z from "zod/mini";
import { maybe, none, session, usage } from "./shapes.js";

/** Events about an attempt's coding agent. */
export const agentEvents = {
  /** `afresh` means that there was a session to continue, but it had never been saved. */
  "agent.prompted": () => z.object({ promptFile: z.string(), resumed: z.boolean(), afresh: z.boolean() }),
  "agent.session": session,
  /** A person has cleared the conversation, or gone to another. */
  "agent.switched": session,
  /** A turn has ended in an API error, which is left to the person at the keyboard. */
  "agent.erred": () => z.object({ message: z.string() }),
  "agent.working": none,
  "agent.replied": none,
  /** `keys` comes from the keeper, which cannot tell a prompt from the answer to a dialog. */
  "agent.typed": () => z.object({ source: z.enum(["keys", "prompt"]) }),
  "agent.interrupted": none,
  /** With `background`, it is at no dialog: its turn has ended, and something of its own will wake it. */
  "agent.blocked": () =>
    z.object({ reason: z.string(), background: maybe(z.boolean()), remedy: maybe(z.string()) }),
  /** All that the attempt has used so far, in that many model calls. */
  "agent.usage": () => z.object({ usage: usage(), calls: maybe(z.int()) }),
  "agent.turn_ended": () =>
    z.object({
      result: z.string(),
      resultFile: maybe(z.string()),
      backgroundTasks: z.int(),
      turn: maybe(z.int()),
    }),
};
