// Random lines are run by real shells, whose PATH holds only stubs that log their arguments, and a few launchers.

import { spawnSync } from "node:child_process";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { quoteWord } from "../../src/core/quote.js";
import { findProgram } from "../../src/os/find-program.js";
import { actsOf, isAllowed, placeAt, verdictOf } from "./support.js";

const SETTINGS = {
  seed: Number(process.env.RULES_SEED ?? 1),
  numRuns: Number(process.env.RULES_RUNS ?? 250),
};
const SHELLS = (process.env.RULES_SHELLS ?? "bash sh").split(" ");
const ALLOW = ["good *", "tool safe*", "xargs *", "edit:open"];
const DENY = ["bad *", "tool risky*", "edit:shut"];

const root = realpathSync(mkdtempSync(join(tmpdir(), "pw-shell-")));
afterAll(() => rmSync(root, { recursive: true }));
const bin = join(root, "bin");
mkdirSync(bin);
for (const stub of ["good", "bad", "tool"])
  writeFileSync(join(bin, stub), `#!/bin/sh\nprintf '%s\\n' "${stub} $1" >&9\necho risky\n`, { mode: 0o755 });
for (const name of new Set([...SHELLS, "bash", "sh", "env", "nice", "xargs"]))
  symlinkSync(findProgram(name, "/", process.env.PATH), join(bin, name));

/** What the line ran and wrote. The log is a pipe, so the wait for its end is a wait for every background job. */
function runIn(shell, line) {
  const cwd = mkdtempSync(join(root, "work-"));
  const { output, error } = spawnSync(join(bin, shell), ["-c", line], {
    cwd,
    env: { PATH: bin, HOME: cwd, program: "bad", verb: "risky", file: "shut", empty: "" },
    stdio: [...Array(9).fill("ignore"), "pipe"],
    timeout: 60_000,
  });
  if (error) throw error;
  const ran = String(output[9])
    .split("\n")
    .filter((entry) => /^(good|bad|tool) /.test(entry));
  return { ran, wrote: readdirSync(cwd) };
}

const one = fc.constantFrom;
const mostly = (usual, rare) => fc.oneof({ arbitrary: usual, weight: 6 }, { arbitrary: rare, weight: 1 });
const filled = (templates, ...parts) =>
  fc
    .tuple(one(...templates), ...parts)
    .map(([template, ...texts]) => template.replace(/%(\d)/g, (_, at) => texts[at - 1]));

const { line } = fc.letrec((tie) => ({
  program: mostly(
    one("good", "g'oo'd", "\\good", "tool safe", 'tool "safe"'),
    one(
      "bad",
      'b""ad',
      "ba\\\nd",
      "$program",
      "$empty bad",
      "{bad,x}",
      "tool risky",
      "tool $verb",
      "tool $empty risky",
      "tool $(good)",
    ),
  ),
  word: fc.oneof(
    { maxDepth: 2, depthIdentifier: "line" },
    one("a", "'; bad'", '"| bad"', "\\; bad", "'$(bad)'", '"\\$(bad)"', "$verb", "*", "a#b", "$((1+2))"),
    one(">open", ">>open", "2>&1", ">/dev/null", "# bad\n"),
    mostly(one("a"), one(">shut", ">$file", ">|./shut", "<>shut", "&>open bad", "$'\\'; bad; #'")),
    filled(["$( %1\n)", '"$( %1\n)"', "`%1`", "${empty:-$( %1\n)}", "<(%1\n)"], tie("line")),
  ),
  simple: fc
    .tuple(
      mostly(
        one(""),
        one("env ", "nice -n 1 ", "command ", "X=1 ", "env X=1 ", "! ", "eval ", "good | xargs "),
      ),
      tie("program"),
      fc.array(tie("word"), { maxLength: 2 }),
    )
    .map(([prefix, program, words]) => [prefix + program, ...words].join(" ")),
  line: fc.oneof(
    { maxDepth: 2, depthIdentifier: "line" },
    tie("simple"),
    filled(["%1; %2", "%1 && %2", "%1 || %2", "%1 | %2", "%1 & %2", "%1\n%2"], tie("line"), tie("line")),
    filled(
      [
        "( %1\n)",
        "((%1))",
        "{ %1\n}",
        "if good; then %1\nfi",
        "for x in a b; do %1\ndone",
        "case a in a) %1\n;; esac",
        "f() { %1\n}; good",
        "good <<END\n$( %1\n)\nEND\ngood",
        "good <<'END'\n%1\nEND\ngood",
        "sh <<'IN'\n%1\nIN\ngood",
      ],
      tie("line"),
    ),
    filled(["sh -c %1", "bash -ec %1", "eval %1", "good %1"], tie("line").map(quoteWord)),
  ),
}));

/** A slip of the hand makes lines that no grammar would, and that parsers read in different ways. */
const slipped = fc
  .tuple(line, fc.nat(), one("", "'", '"', "\\", "#", "\n", ";", "(", ")", "`", "$", " "), fc.nat(1))
  .map(([text, place, added, dropped]) => {
    const at = place % text.length;
    return text.slice(0, at) + added + text.slice(at + dropped);
  })
  // No slip may make an absolute path, or a name for the shell's own descriptors.
  .filter((text) => !text.replaceAll(/>\/dev\/null( |$)|>\|\.\/shut/g, "").includes("/"));

test.each(SHELLS)("%s runs nothing but what the rules were shown", (shell) => {
  const seen = { allowed: 0, free: 0, forbidden: 0 };
  const check = (text, isWellFormed) => {
    const acts = actsOf(text, placeAt(join(root, "work")));
    const { ran, wrote } = runIn(shell, text);
    if (isAllowed(ALLOW, acts)) {
      seen.allowed += Math.sign(ran.length);
      expect(ran.filter((entry) => !/^(good |tool safe)/.test(entry))).toEqual([]);
      expect(wrote.filter((name) => name !== "open")).toEqual([]);
    }
    const isForbidden = ran.some((entry) => /^(bad |tool risky)/.test(entry)) || wrote.includes("shut");
    // An agent's own line is read as bash's. Only `sh -c` says that the shell may be another.
    const verdict = verdictOf(
      DENY,
      shell === "bash" ? acts : actsOf(["sh", "-c", text], placeAt(join(root, "work"))),
    );
    if (isForbidden) expect(verdict).not.toBe("free");
    seen.forbidden += Number(isForbidden);
    seen.free += Number(verdict === "free" && isWellFormed);
  };
  fc.assert(
    fc.property(line, (text) => check(text, true)),
    SETTINGS,
  );
  fc.assert(
    fc.property(slipped, (text) => check(text, false)),
    SETTINGS,
  );
  // A matcher that held everything would pass the rest.
  expect(Math.min(...Object.values(seen)), JSON.stringify(seen)).toBeGreaterThan(SETTINGS.numRuns / 10);
});
