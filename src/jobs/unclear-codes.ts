import { constants } from "node:os";

/** Each pattern is matched against a code's words, in lower case and with spaces between them. */
const NO_CLEAR_ANSWER = [
  /\b(in ?doubt|uncertain|unclear|ambiguous|indeterminate)\b/,
  /^unknown$|\bunknown (error|outcome|result|state|status)\b|\b(outcome|result|state|status) unknown\b/,
  // `invalid_timeout` and `timeout_too_long` are about an option of the request.
  /(?<!\b(bad|invalid) )\b(timed? ?out|deadline)\b(?! too\b)/,
  /^internal$|\b(server|internal|api|upstream|backend) (error|exception|failure)\b|\bgateway\b/,
  /^unavailable$|\b(service|server|upstream|backend|temporarily) unavailable\b/,
  /\b(5\d\d|5 xx|408|499)\b/,
  /\b(network|connection|socket|transport|disconnect(ed)?|abort(ed)?|cancell?ed|interrupted)\b/,
  /\b(no|lost|empty|bad|invalid|malformed) (answer|reply|response)\b/,
];

/** Node and its HTTP clients put codes on errors too. A reset connection does not show whether the request arrived. */
function isTransportCode(code: string): boolean {
  return code in constants.errno || /^(ERR_|UND_ERR|EAI_|ABORT_ERR$|ENOTFOUND$|ESOCKETTIMEDOUT$)/.test(code);
}

/** Whether an error with this code leaves it unknown what came of the request. */
export function meansNoClearAnswer(code: string): boolean {
  const words = (code.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? []).join(" ").toLowerCase();
  return isTransportCode(code) || NO_CLEAR_ANSWER.some((pattern) => pattern.test(words));
}
