/** One call of a model, as an agent has recorded it. The kinds of token do not overlap. */
export interface ModelCall {
  model: string;
  /** Who serves the model, where the agent says. */
  provider?: string | null;
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  /** The part of `cacheWrite` that is kept for an hour, which costs more. */
  cacheWriteLong?: number;
  /** What the agent says that it cost. */
  costUsd?: number | null;
}

/** Gives a call's cost in dollars at list prices, or null for a model that is not listed. */
export type PriceList = (call: ModelCall) => number | null;

export function callOfModel(model: string, provider: string | null = null): ModelCall {
  return { model, provider, input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
}
