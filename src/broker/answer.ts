import { brokenInvariant } from "../core/errors.js";
import type { RequestContext } from "../core/requests/handler.js";
import { answerRequest, mustAskAgain, refusalIfOvertaken } from "../core/requests/index.js";
import type { Request } from "../core/requests/schema.js";
import type { RunStore } from "../journal/store.js";

const MAX_ASKINGS = 64;

/** Decides a request and records the resulting events. Returns the reply, or undefined if the request has to wait. */
export function answerInJournal(
  store: Pick<RunStore, "state" | "append">,
  request: Request,
  context: RequestContext,
): unknown {
  for (let askings = 0; askings < MAX_ASKINGS; askings++) {
    const { events, reply } = answerRequest(store.state, request, context);
    store.append(events);
    const overtaken = refusalIfOvertaken(store.state, request, reply);
    if (overtaken) throw overtaken;
    if (!mustAskAgain(request, events)) return reply;
  }
  throw brokenInvariant(`The request "${request.method}" is recorded again and again, and changes nothing`);
}
