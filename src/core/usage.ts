/** What one attempt used. Where an agent reports totals for its session, what it had used before is subtracted. */
export interface Usage {
  inputTokens: number;
  outputTokens: number;
  cachedTokens: number;
  costUsd: number | null;
}

export function totalUsage(parts: (Usage | null | undefined)[]): Usage | null {
  return parts.reduce<Usage | null>((sum, part) => {
    if (!sum || !part) return sum ?? part ?? null;
    return {
      inputTokens: sum.inputTokens + part.inputTokens,
      outputTokens: sum.outputTokens + part.outputTokens,
      cachedTokens: sum.cachedTokens + part.cachedTokens,
      costUsd:
        sum.costUsd === null && part.costUsd === null ? null : (sum.costUsd ?? 0) + (part.costUsd ?? 0),
    };
  }, null);
}
