/** What one attempt used. If an agent reports totals for its whole session, the earlier usage is subtracted. */
export interface Usage {
  inputTokens: number;
  outputTokens: number;
  cachedTokens: number;
  costUsd: number | null;
  /** Set where paneward has worked out some of the cost from a list of prices. */
  estimated?: boolean | undefined;
  /** The models whose tokens are counted, and whose cost is left out because they have no price. */
  unpriced?: string[] | undefined;
  /** The agents and job providers that are left out because they report no usage. */
  uncounted?: string[] | undefined;
}

export function totalUsage(parts: (Usage | null | undefined)[]): Usage | null {
  const known = parts.flatMap((part) => part ?? []);
  if (known.length <= 1) return known[0] ?? null;
  const sum = (count: (part: Usage) => number): number => known.reduce((all, part) => all + count(part), 0);
  const names = (key: "unpriced" | "uncounted"): Partial<Usage> => {
    const all = new Set(known.flatMap((part) => part[key] ?? []));
    return all.size > 0 ? { [key]: [...all] } : {};
  };
  return {
    inputTokens: sum(({ inputTokens }) => inputTokens),
    outputTokens: sum(({ outputTokens }) => outputTokens),
    cachedTokens: sum(({ cachedTokens }) => cachedTokens),
    costUsd: known.some(({ costUsd }) => costUsd !== null) ? sum(({ costUsd }) => costUsd ?? 0) : null,
    ...(known.some(({ estimated }) => estimated) && { estimated: true }),
    ...names("unpriced"),
    ...names("uncounted"),
  };
}

/** The tokens that a budget counts. Reads from the prompt cache are not among them. */
export function tokensOf(usage: Usage | null): number {
  return usage ? usage.inputTokens + usage.outputTokens : 0;
}
