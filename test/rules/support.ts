import { GUARDED } from "../../src/agents/guarded.js";
import { allowingRules } from "../../src/core/rules/allow.js";
import { objectionTo } from "../../src/core/rules/deny.js";
import { actsOfCommands } from "../../src/rules/acts.js";
import { readCommand } from "../../src/rules/shell/reader.js";

export const placeAt = (cwd = "/nowhere/project") => ({
  cwd,
  taskFolder: cwd,
  home: "/nowhere/home",
  guarded: GUARDED,
});

export const actsOf = (command, place = placeAt()) => actsOfCommands("Bash", [command], place, readCommand);

export const isAllowed = (allow, acts) => allowingRules(allow, acts, false).length > 0;

export function verdictOf(deny, acts) {
  const objection = objectionTo(deny, acts);
  return objection ? (objection.certain ? "denied" : "held") : "free";
}
