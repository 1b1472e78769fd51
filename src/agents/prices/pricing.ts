import type { Price } from "../../core/team.js";
import { totalUsage, type Usage } from "../../core/usage.js";
import type { ModelCall, PriceList } from "./model-call.js";

function atPrice(call: ModelCall, { input, output, cacheRead = input, cacheWrite = input }: Price): number {
  return (
    (call.input * input + call.output * output + call.cacheRead * cacheRead + call.cacheWrite * cacheWrite) /
    1e6
  );
}

/** What model calls cost. The team's price comes first, then the agent's own figure, and then the list. */
export class Pricing {
  readonly #prices: Map<string, Price>;
  readonly #list: PriceList;
  /** Each call's usage is cached, since an attempt's calls are added up again whenever there is a new call. */
  readonly #known = new WeakMap<ModelCall, Usage>();

  constructor(prices: Record<string, Price> = {}, list: PriceList = () => null) {
    this.#prices = new Map(Object.entries(prices));
    this.#list = list;
  }

  #teamPrice({ model, provider }: ModelCall): Price | undefined {
    return this.#prices.get(`${provider}/${model}`) ?? this.#prices.get(model);
  }

  #costOf(call: ModelCall): Pick<Usage, "costUsd" | "estimated" | "unpriced"> {
    const price = this.#teamPrice(call);
    if (!price && typeof call.costUsd === "number") return { costUsd: call.costUsd };
    const costUsd = price ? atPrice(call, price) : this.#list(call);
    return costUsd === null ? { costUsd, unpriced: [call.model] } : { costUsd, estimated: true };
  }

  hasPrice(call: ModelCall): boolean {
    return this.#costOf(call).costUsd !== null;
  }

  #usageOf(call: ModelCall): Usage {
    const usage = this.#known.get(call) ?? {
      inputTokens: call.input + call.cacheWrite,
      outputTokens: call.output,
      cachedTokens: call.cacheRead,
      ...this.#costOf(call),
    };
    this.#known.set(call, usage);
    return usage;
  }

  /** `reportedUsd` is the agent's own figure for all of the calls, where it gives one. */
  total(calls: ModelCall[], reportedUsd: number | null): Usage | null {
    const usage = totalUsage(calls.map((call) => this.#usageOf(call)));
    if (!usage || reportedUsd === null || calls.some((call) => this.#teamPrice(call))) return usage;
    const { inputTokens, outputTokens, cachedTokens } = usage;
    return { inputTokens, outputTokens, cachedTokens, costUsd: reportedUsd };
  }
}
