import {
  type AliasEvent,
  EVENT_ID,
  type Event,
  getScalarValue,
  SCALAR_STYLE,
  type ScalarEvent,
} from "js-yaml";
import { formatBytes } from "../../core/limits.js";
import { quoted, type Reporter } from "./reporter.js";
import { ODD_SPACE } from "./syntax-errors.js";
import {
  checkEntryCount,
  describe,
  type Entry,
  isEmpty,
  type List,
  type Mapping,
  type Scalar,
  type Value,
} from "./value.js";

/** Aliases may expand to this many times the file's size limit. A value counts as its text plus `VALUE_BYTES`. */
const ALIAS_FACTOR = 4;
const VALUE_BYTES = 16;

const ABSENT = -1;
const STANDARD_TAG = /^!!(str|int|float|bool|null|map|seq|merge)$/;
const NUMBER = /^(?:[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?|0x[\da-fA-F]+|0o[0-7]+)$/;

/** Types an unquoted scalar by the core schema of YAML 1.2, in which `no` and `2026-01-05` are text. */
function dataOf(plain: string): Scalar["data"] {
  if (/^(?:|~|null|Null|NULL)$/.test(plain)) return null;
  if (/^(?:true|True|TRUE|false|False|FALSE)$/.test(plain)) return plain.length === "true".length;
  return NUMBER.test(plain) ? Number(plain) : plain;
}

/**
 * Builds values from the parser's events.
 * The parser's own loader would lose line numbers, digits as they were typed, and the order of numeric keys.
 */
class Converter {
  readonly #events: readonly Event[];
  readonly #text: string;
  readonly #problems: Reporter;
  readonly #anchors = new Map<string, { value: Value; bytes: number }>();
  #index = 0;
  #line = 0;
  #lineEnd = -1;
  #bytes = 0;
  #aliasedBytes = 0;

  constructor(events: readonly Event[], text: string, problems: Reporter) {
    this.#events = events;
    this.#text = `${text}\n`;
    this.#problems = problems;
    this.#lineOf(0);
  }

  onlyDocument(): Value {
    let found: Value | undefined;
    for (; this.#events[this.#index++] !== undefined; this.#index++) {
      const value = this.#value();
      if (isEmpty(value)) continue;
      if (found !== undefined) {
        const message = "A second YAML document starts here, and the file may hold only one.";
        this.#problems.stop(
          value.line,
          message,
          'Remove the "---" above, or move the rest to a file of its own.',
        );
      }
      found = value;
    }
    return found ?? { kind: "scalar", line: 1, data: null, text: "" };
  }

  /** Events come in the text's order. An empty value has no offset, and so stays on its key's line. */
  #lineOf(offset: number): number {
    for (; offset > this.#lineEnd; this.#line++) this.#lineEnd = this.#text.indexOf("\n", this.#lineEnd + 1);
    return this.#line;
  }

  #isAtEnd(): boolean {
    const isEnd = (this.#events[this.#index]?.type ?? EVENT_ID.POP) === EVENT_ID.POP;
    if (isEnd) this.#index++;
    return isEnd;
  }

  #value(): Value {
    const event = this.#events[this.#index++];
    if (event?.type === EVENT_ID.ALIAS) return this.#follow(event);
    if (event === undefined || !("tagStart" in event)) throw new Error("The YAML parser left out a value.");
    const tag = event.tagStart === ABSENT ? null : this.#text.slice(event.tagStart, event.tagEnd);
    if (tag !== null && !STANDARD_TAG.test(tag)) {
      // If the tag were ignored, `run: ! grep x` would quietly lose its "!".
      const message = `YAML takes the ${quoted(tag)} that starts this value for a tag.`;
      this.#problems.add(this.#lineOf(event.tagStart), message, "Put the whole value in quotes.");
    }
    const bytesBefore = this.#bytes;
    this.#bytes += VALUE_BYTES;
    let value: Value;
    if (event.type === EVENT_ID.SCALAR) value = this.#scalar(event, tag);
    else if (event.type === EVENT_ID.MAPPING) value = this.#mapping(this.#lineOf(event.start));
    else value = this.#list(this.#lineOf(event.start));
    if (event.anchorStart === ABSENT) return value;
    const anchor = this.#text.slice(event.anchorStart, event.anchorEnd);
    this.#anchors.set(anchor, { value, bytes: this.#bytes - bytesBefore });
    return { ...value, anchored: true };
  }

  #scalar(event: ScalarEvent, tag: string | null): Scalar {
    const text = getScalarValue(this.#text, event);
    const line = this.#lineOf(event.valueStart);
    this.#bytes += text.length;
    if (event.style === SCALAR_STYLE.PLAIN && /["']/.test(text))
      this.#checkComment(text, event.valueEnd, line);
    const isText = tag === null ? event.style !== SCALAR_STYLE.PLAIN : tag === "!!str";
    return { kind: "scalar", line, data: isText ? text : dataOf(text), text };
  }

  /** YAML does not know the shell's quotes, and would quietly cut `echo "a # b"` short. */
  #checkComment(text: string, end: number, line: number): void {
    if (!/^[ \t]+#/.test(this.#text.slice(end, end + 80))) return;
    const open = /(?:^|[\s=])(["'])/.exec(text.replace(/"[^"]*"|'[^']*'/g, "x"))?.[1];
    if (!open || !this.#text.slice(end, this.#text.indexOf("\n", end)).includes(open)) return;
    const message = `YAML takes the " #" inside these quotes for a comment, which leaves ${quoted(text)}.`;
    this.#problems.add(line, message, 'Write "|" after the key, and the text indented on the next line.');
  }

  #follow(alias: AliasEvent): Value {
    const name = this.#text.slice(alias.anchorStart, alias.anchorEnd);
    const line = this.#lineOf(alias.anchorStart);
    const target = this.#anchors.get(name);
    if (target === undefined) {
      const message = `${quoted(`*${name}`)} is an alias, but no anchor of that name is complete above it.`;
      const remedy = 'Define the anchor first, or put quotes round text that starts with "*".';
      return this.#problems.stop(line, message + this.#problems.suggest(name, this.#anchors.keys()), remedy);
    }
    this.#bytes += target.bytes;
    this.#aliasedBytes += target.bytes;
    const { mostBytes, remedies } = this.#problems.kind;
    if (this.#aliasedBytes > ALIAS_FACTOR * mostBytes) {
      const message = `The aliases expand to more than the limit of ${formatBytes(ALIAS_FACTOR * mostBytes)}.`;
      this.#problems.stop(line, message, remedies.tooManyAliases, "too_large");
    }
    return target.value;
  }

  #list(line: number): List {
    const items: Value[] = [];
    while (!this.#isAtEnd()) items.push(this.#value());
    return { kind: "list", line, items };
  }

  #mapping(line: number): Mapping {
    const entries = new Map<string, Entry>();
    const merges: Value[] = [];
    for (let count = 1; !this.#isAtEnd(); count++) {
      const key = this.#value();
      const keyLine = this.#line;
      checkEntryCount(count, keyLine, this.#problems);
      const value = this.#value();
      if (key.kind !== "scalar") {
        this.#problems.add(keyLine, `A key must be text, not ${describe(key)}.`, "Put the text in quotes.");
      } else if (key.text === "<<") {
        merges.push(value);
      } else if (entries.has(key.text)) {
        const message = `Duplicate key ${quoted(key.text)}: it is already on line ${entries.get(key.text)?.line}.`;
        this.#problems.add(keyLine, message, "Rename or remove one of them.");
      } else if (ODD_SPACE.pattern.test(key.text)) {
        this.#problems.stop(keyLine, ODD_SPACE.message, ODD_SPACE.remedy);
      } else {
        entries.set(key.text, { key: key.text, line: keyLine, value });
      }
    }
    for (const value of merges) {
      for (const source of value.kind === "list" ? value.items : [value]) this.#merge(source, entries);
    }
    checkEntryCount(entries.size, line, this.#problems);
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

/** The one document in a parsed text, with aliases followed and merge keys applied. */
export function toValue(events: readonly Event[], text: string, problems: Reporter): Value {
  return new Converter(events, text, problems).onlyDocument();
}
