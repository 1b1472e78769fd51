import type { Environment } from "../../core/team.js";
import { requireCompiled } from "../../os/compiled.js";
import { once } from "../../os/once.js";
import { ownProgram } from "../../os/own-programs.js";
import type { createPriceList } from "./list.js";
import type { PriceList } from "./model-call.js";

/** Loads the list when a price is first asked for. `env` leads to the copy that outlasts the install. */
export function bundledPriceList(env: Environment): PriceList {
  const load = once((): PriceList => {
    const [, bundle] = ownProgram("prices.cjs", env);
    return (requireCompiled(bundle) as { createPriceList: typeof createPriceList }).createPriceList();
  });
  return (call) => load()(call);
}
