import { type Alias, isAlias, isMap, isScalar, isSeq, type Pair, type ParsedNode } from "yaml";
import { formatBytes, LIMITS } from "../core/limits.js";
import { type Problems, quoted } from "./problems.js";
import { describe, type Entry, isEmpty, type Mapping, type Scalar, type Value } from "./value.js";

export type LineOf = (offset: number) => number;

/** What aliases may add to a file, with each value counted as its text and a little more. */
const ALIASED_BYTES = 4 * LIMITS.teamFileBytes;
const VALUE_BYTES = 16;

const STANDARD_TAG = /^tag:yaml\.org,2002:(str|int|float|bool|null|map|seq|merge)$/;

function empty(line: number): Scalar {
  return { kind: "scalar", line, data: null, text: "" };
}

/** The yaml package searches the document for each alias, and loses lines and typed digits; this does neither. */
class Converter {
  readonly #lineOf: LineOf;
  readonly #problems: Problems;
  readonly #anchors = new Map<string, { value: Value; bytes: number }>();
  #bytes = 0;
  #aliasedBytes = 0;

  constructor(lineOf: LineOf, problems: Problems) {
    this.#lineOf = lineOf;
    this.#problems = problems;
  }

  convert(node: ParsedNode | null, parentLine: number): Value {
    if (node === null) return empty(parentLine);
    const line = this.#lineOf(node.range[0]);
    if (isAlias(node)) return this.#follow(node, line);
    if (node.tag !== undefined && !STANDARD_TAG.test(node.tag)) {
      // Left alone, `run: ! grep x` would quietly lose its "!".
      const message = `YAML takes the ${quoted(node.tag)} that starts this value for a tag.`;
      this.#problems.add(line, message, "Put the whole value in quotes.");
    }
    const bytesBefore = this.#bytes;
    const value = this.#contentOf(node, line);
    this.#bytes += VALUE_BYTES + (value.kind === "scalar" ? value.text.length : 0);
    if (node.anchor) this.#anchors.set(node.anchor, { value, bytes: this.#bytes - bytesBefore });
    return value;
  }

  #contentOf(node: ParsedNode, line: number): Value {
    if (isMap(node)) return this.#mapping(node.items, line);
    if (isSeq(node)) return { kind: "list", line, items: node.items.map((item) => this.convert(item, line)) };
    if (!isScalar(node)) return empty(line);
    const { value, source } = node;
    const isTyped = value === null || typeof value === "number" || typeof value === "boolean";
    return { kind: "scalar", line, data: isTyped ? value : source, text: source };
  }

  #follow(alias: Alias, line: number): Value {
    const target = this.#anchors.get(alias.source);
    if (target === undefined) {
      const message = `${quoted(`*${alias.source}`)} is an alias, but no anchor of that name is complete above it.`;
      const hint = this.#problems.suggest(alias.source, this.#anchors.keys());
      return this.#problems.stop(
        line,
        message + hint,
        'Define the anchor first, or quote text that starts with "*".',
      );
    }
    this.#bytes += target.bytes;
    this.#aliasedBytes += target.bytes;
    if (this.#aliasedBytes > ALIASED_BYTES) {
      const message = `The aliases expand to more than the limit of ${formatBytes(ALIASED_BYTES)}.`;
      this.#problems.stop(
        line,
        message,
        "Nest fewer aliases, and put what tasks share under defaults.",
        "too_large",
      );
    }
    return target.value;
  }

  #mapping(pairs: Pair<ParsedNode, ParsedNode | null>[], line: number): Mapping {
    const entries = new Map<string, Entry>();
    const merges: Value[] = [];
    for (const pair of pairs) {
      const key = this.convert(pair.key, line);
      const keyLine = pair.key ? this.#lineOf(pair.key.range[0]) : line;
      const value = this.convert(pair.value, keyLine);
      if (key.kind !== "scalar") {
        this.#problems.add(keyLine, `A key must be text, not ${describe(key)}.`, "Put the text in quotes.");
      } else if (key.text === "<<") {
        for (const source of value.kind === "list" ? value.items : [value]) merges.push(source);
      } else if (entries.has(key.text)) {
        const message = `Duplicate key ${quoted(key.text)}: it is already on line ${entries.get(key.text)?.line}.`;
        this.#problems.add(keyLine, message, "Rename or remove one of them.");
      } else {
        entries.set(key.text, { key: key.text, line: keyLine, value, anchored: Boolean(pair.value?.anchor) });
      }
    }
    for (const source of merges) this.#merge(source, entries);
    return { kind: "mapping", line, entries: [...entries.values()] };
  }

  #merge(source: Value, entries: Map<string, Entry>): void {
    if (source.kind === "mapping") {
      for (const entry of source.entries) {
        if (!entries.has(entry.key)) entries.set(entry.key, { ...entry, merged: true });
      }
    } else if (!isEmpty(source)) {
      const message = `"<<" merges mappings, but this is ${describe(source)}.`;
      this.#problems.add(source.line, message, "Write <<: *name, where &name marks a mapping.");
    }
  }
}

/** A parsed document's contents, with aliases followed and merge keys applied. */
export function toValue(contents: ParsedNode | null, lineOf: LineOf, problems: Problems): Value {
  return new Converter(lineOf, problems).convert(contents, 1);
}
