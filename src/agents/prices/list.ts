// A bundle of its own, because the list is large. It holds its prices, and never fetches newer ones.

import { calcPrice, findProvider, type Provider } from "@pydantic/genai-prices";
import type { ModelCall, PriceList } from "./model-call.js";

const MAKERS = ["anthropic", "openai", "google"];

interface Listing {
  id: string;
  provider: Provider;
}

function lookUp(name: string, providerId?: string | null): Listing | null {
  const found = calcPrice({}, name, providerId ? { providerId } : {});
  return found && { id: found.model.id, provider: found.provider };
}

/** `claude-sonnet-4-5` is version 4.5 of `claude-sonnet`, and `gpt-5.6-sol` version 5.6 of `gpt-sol`. */
function lineageOf(name: string): { family: string; version: number } | null {
  const [, before, major, minor = "0", after = ""] =
    /^([a-z]+(?:-[a-z]+)?)-(\d{1,2})(?:[-.](\d{1,2}))?((?:-[a-z]+)*)(?:[-@]\d{8})?$/.exec(name) ?? [];
  return before === undefined
    ? null
    : { family: before + after, version: Number(major) * 100 + Number(minor) };
}

/** Agents move to a new model before any price list has it. The previous model of the same family stands in for it. */
function predecessorOf(name: string): Listing | null {
  const wanted = lineageOf(name);
  const earlier = MAKERS.flatMap((providerId) => findProvider({ providerId }) ?? []).flatMap((provider) =>
    provider.models.flatMap(({ id }) => {
      const { family, version = Infinity } = lineageOf(id) ?? {};
      return wanted && family === wanted.family && version <= wanted.version ? { id, provider, version } : [];
    }),
  );
  return earlier.sort((a, b) => b.version - a.version)[0] ?? null;
}

function listingOf({ model, provider }: ModelCall): Listing | null {
  // Gateways put the maker before the name, as in `openai/gpt-5` and `us.anthropic.claude-opus-4-6`.
  const bare = model.toLowerCase().replace(/^.*(\/|anthropic\.)|\[.*\]$|-v\d(:\d)?$/g, "");
  return (provider ? lookUp(model, provider) : null) ?? lookUp(bare) ?? predecessorOf(bare);
}

export function createPriceList(): PriceList {
  const listings = new Map<string, Listing | null>();
  return (call) => {
    const key = `${call.provider} ${call.model}`;
    if (!listings.has(key)) listings.set(key, listingOf(call));
    const listing = listings.get(key);
    if (!listing) return null;
    const usage = {
      input_tokens: call.input + call.cacheRead + call.cacheWrite,
      cache_read_tokens: call.cacheRead,
      cache_write_tokens: call.cacheWrite,
      cache_write_1h_tokens: Math.min(call.cacheWriteLong ?? 0, call.cacheWrite),
      output_tokens: call.output,
    };
    return calcPrice(usage, listing.id, { provider: listing.provider })?.total_price ?? null;
  };
}
