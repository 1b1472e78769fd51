import { readdirSync, readFileSync } from "node:fs";
import ts from "typescript";
import { expect, test } from "vitest";
import { AGENTS } from "../../src/agents/registry.js";

const SOURCE = new URL("../../src/", import.meta.url);
// ACP is a protocol, and no agent.
const NAMES = Object.keys(AGENTS).filter((name) => name !== "acp");

/** The lines outside the registry that may name an agent. */
const ALLOWED = [
  /^(export )?const (NATIVE|ACP)_AGENTS = /,
  // The build's files that are copied, among them an extension that runs inside its agent.
  /^const PROGRAM_FILES = /,
];

const wordsOf = (text) =>
  text
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z]+/);

/** The lines whose code names an agent. Comments may, and so may help texts outside agents/. */
function mentionsIn(file, text) {
  const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest);
  const strangers = NAMES.filter((name) => !file.startsWith(`agents/${name}/`));
  const lines = text.split("\n");
  const found = new Set();
  function visit(node) {
    const isText = ts.isStringLiteralLike(node) || ts.isTemplateLiteralToken(node);
    const isHelp = isText && node.text.includes(" ") && !file.startsWith("agents/");
    const isCode = !isHelp && (isText || ts.isMemberName(node) || ts.isRegularExpressionLiteral(node));
    if (isCode && wordsOf(node.text).some((word) => strangers.includes(word)))
      found.add(lines[source.getLineAndCharacterOfPosition(node.getStart(source)).line]);
    ts.forEachChild(node, visit);
  }
  visit(source);
  return [...found].filter((line) => !ALLOWED.some((allowed) => allowed.test(line)));
}

test.each([
  ["runner/a.ts", 'if (adapter === "claude") stop();', 1],
  ["runner/a.ts", "showCodex(env.CODEX_HOME);", 1],
  ["agents/a.ts", 'import "./pi/states.js";', 1],
  ["agents/a.ts", 'say("Claude Code asks.");', 1],
  ["agents/pi/a.ts", "/codex/.test(name);", 1],
  ["agents/pi/a.ts", 'run("pi");', 0],
  ["cli/a.ts", 'pipe("Try --agent claude"); // Codex too.', 0],
])("in %s, %s counts %i times", (file, text, times) => {
  expect(mentionsIn(file, text)).toHaveLength(times);
});

test("no code names an agent outside its folder and the registry", () => {
  const mentions = readdirSync(SOURCE, { recursive: true })
    .filter((file) => file.endsWith(".ts") && file !== "agents/registry.ts")
    .flatMap((file) =>
      mentionsIn(file, readFileSync(new URL(file, SOURCE), "utf8")).map((line) => `${file}: ${line}`),
    );
  expect(mentions).toEqual([]);
});
