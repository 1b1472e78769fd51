import { join } from "node:path";
import { parseObject } from "../../wire/lines.js";
import { type AgentChoice, agentHome, takeFlag, userArgs } from "../adapter.js";
import { readEnd } from "../files.js";
import { at, listAt, numberAt, textAt } from "../json.js";
import { callOfModel, type ModelCall } from "../prices/model-call.js";

const SETTINGS_BYTES = 4 * 1024 * 1024;

/** pi knows the prices of the models that it comes with. One from the user's `models.json` may have none. */
export function expectedPiCall(choice: AgentChoice): ModelCall | null {
  const home = agentHome(choice, "PI_CODING_AGENT_DIR", ".pi/agent");
  const read = (file: string): unknown => parseObject(readEnd(file, SETTINGS_BYTES));
  const settings = [join(choice.cwd, ".pi/settings.json"), join(home, "settings.json")].map(read);
  const setting = (key: string): string | null =>
    settings.map((each) => textAt(each, key)).find(Boolean) ?? null;
  const given = (flag: string): string | undefined => takeFlag(userArgs(choice), flag).values.at(-1);
  const named = given("--model") ?? choice.work.model;
  const wanted = named ?? setting("defaultModel");
  const chosenProvider = given("--provider") ?? (named === null ? setting("defaultProvider") : null);
  for (const [provider, entry] of Object.entries(Object(at(read(join(home, "models.json")), "providers")))) {
    const model = listAt(entry, "models").find((each) =>
      [textAt(each, "id"), `${provider}/${textAt(each, "id")}`].includes(wanted),
    );
    if (!model || provider !== (chosenProvider ?? provider)) continue;
    const isPriced = numberAt(model, "cost.input") || numberAt(model, "cost.output");
    return isPriced ? null : callOfModel(textAt(model, "id") ?? "", provider);
  }
  return null;
}
