import { readFileSync } from "node:fs";
import fc from "fast-check";
import { dump } from "js-yaml";
import { expect, test } from "vitest";
import { buildTeam } from "../../../src/team/build.js";
import { loadTeamFile } from "../../../src/team/load.js";
import { Problems, TeamError } from "../../../src/team/problems.js";
import { parseText } from "../../../src/team/reader/syntax.js";
import { readTeam } from "../../../src/team/team.js";
import { folderWith, load, optionsIn, problemsOf, tasksOf } from "../support.js";

const fixture = (name) => readFileSync(new URL(`../../../fixtures/teams/${name}`, import.meta.url), "utf8");

const SAVINGS = {
  "as it is": (text) => text,
  "with CRLF and trailing spaces": (text) => text.replaceAll("\n", " \t \r\n"),
  "with a byte-order mark": (text) => `\ufeff${text}`,
  "as UTF-16": (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le"),
};

const SAMPLES = [
  ["loose.yaml", "team.yml"],
  ["commented.json", "team.json"],
  ["commented.json", "team.yaml"],
];

test.each(SAMPLES.flatMap((sample) => Object.keys(SAVINGS).map((how) => [...sample, how])))(
  "%s, saved as %s %s, gives the same team as the clean file",
  (sample, name, how) => {
    const files = { "clean.yaml": fixture("clean.yaml"), [name]: SAVINGS[how](fixture(sample)) };
    const options = optionsIn(folderWith(files));
    expect(loadTeamFile(undefined, options)).toEqual(loadTeamFile("clean.yaml", options));
  },
);

test("numeric ids keep the file's order, and values keep their digits", () => {
  const { tasks } = load(fixture("loose.yaml"));
  expect(tasks.map((task) => task.id)).toEqual(["10", "9", "résumé"]);
  expect(tasks[0].env).toEqual({ CODE: "010", VERSION: "1.10", DEBUG: "true" });
  expect(tasks[1].work.run).toBe('echo one \\\n  two\ngreet() {\n  echo "http://example.com /* hi */"\n}\n');
});

test("a merge gives way to written keys, then to earlier sources, and an anchor may sit under any key", () => {
  const { a } = tasksOf(
    "one: &one {retries: 1, keep_children: true}\ntwo: &two {retries: 2, run: x}\n" +
      "tasks:\n  a: {keepChildren: false, <<: [*one, *two]}",
  );
  expect(a).toMatchObject({ retries: 1, keepChildren: false, work: { run: "x" } });
});

test("what looks like a JSON comment stays in a YAML command", () => {
  expect(tasksOf("{tasks: {a: curl http://x/*}}").a.work.run).toBe("curl http://x/*");
});

test.each([
  ["a tab", "tasks:\n  a: x\n\tb: y", /^3: .*tab.*spaces/],
  ["a no-break space", "tasks:\n\u00a0\u00a0a: x", /^2: .*no-break/],
  ["a no-break space after a colon", "name:\u00a0x\ntasks: {a: x}", /^1: .*no-break/],
  ["a Markdown fence", "```yaml\ntasks: {a: x}\n```", /^1: .*Markdown fence/],
  ["a colon in a command", "tasks:\n  a: echo note: hi", /^2: .*holds ": ".*quotes/],
  ["a command that starts with a quote", 'tasks:\n  a: "$X" --go', /^2: .*starts with a quote/],
  ["a shell test", "tasks:\n  a: [ -f x ]", /^2: .*must start with a program/],
  ["a negated command", "tasks:\n  a: ! grep x y", /^2: .*tag.*quotes/],
  ["a comment's mark inside quotes", 'tasks:\n  a: echo "x # y"', /^2: .*for a comment/],
  ["needs among the tasks", "tasks:\n  a: x\n  b:\n    run: y\n  needs: a", /^5: .*Indent it/],
  ["a glob", "tasks:\n  a: *.sh", /^2: .*alias/],
  ["an unclosed quote", 'tasks:\n  a: "x\n  b: y\n  c: z', /^2: .*not closed/],
  ["an unclosed list", "tasks:\n  a:\n    run: [x,\n      y\n  b: y", /^3: .*not closed/],
  ["unclosed JSON", '{\n"tasks": {\n"a": "x"\n}\n', /^1: .*not closed/],
  ["a missing comma", '{"tasks": {\n"a": "x"\n"b": "y"}}', /^3: .*comma/],
  ["no space after a colon", "tasks:\n  a: x\n  b:y\n  c: z", /^3: .*space after the colon/],
  ["no space after the first colon", "tasks:\n  a:x\n  b: y", /^2: .*space after the colon/],
  ["uneven indentation", "tasks:\n   a: x\n  b: y", /^3: .*indentation/],
  ["a Windows path in double quotes", 'tasks:\n  a: "dir c:\\q"', /^2: .*backslash/],
  ["a raw escape character", "tasks:\n  a: echo \u001b[1m", /^2: .*control character/],
  ["a merge conflict", "tasks:\n<<<<<<< HEAD\n  a: x\n=======\n  a: y\n>>>>>>> b", /^2: .*merge conflict/],
  ["two documents", "tasks: {a: x}\n---\ntasks: {b: y}", /^3: .*second YAML document/],
  ["a duplicate id", "tasks:\n  1: x\n  '1': y", /^3: Duplicate key "1".*line 2/],
  ["an anchor that holds itself", "tasks: &t\n  a: *t", /^2: .*alias/],
  ["a merge of text", "tasks:\n  a: {run: x, <<: base}", /^2: .*merges mappings/],
])("%s is refused with its line and cause", (_what, yaml, problem) => {
  expect(problemsOf(yaml)).toEqual([expect.stringMatching(problem)]);
});

test("a team gives the same tasks as an object, as YAML and as JSON", () => {
  const options = optionsIn(folderWith());
  const reading = () => ({ problems: new Problems("team.yaml"), baseDir: options.cwd, env: options.env });
  const sign = fc.constantFrom(..."a1 :#'\"\\/*,{}[]!&|>-\né\t", "//", "/*", "null", "true");
  const text = fc.string({ unit: sign }).filter((typed) => !/[ \t]\n/.test(`${typed}\n`));
  const task = fc.record({
    run: fc.array(text).map((rest) => ["echo", ...rest]),
    env: fc.dictionary(fc.constantFrom("A", "b", "__proto__"), text),
  });
  fc.assert(
    fc.property(fc.dictionary(fc.constantFrom("a", "é #(x);", "null"), task, { minKeys: 1 }), (tasks) => {
      for (const source of [dump({ tasks }), JSON.stringify({ tasks }, null, "\t")]) {
        const root = parseText(source, "team.yaml", new Problems("team.yaml"));
        expect(readTeam(root, reading(), {})).toEqual(buildTeam({ tasks }, options));
      }
    }),
    { seed: 1, numRuns: 100 },
  );
});

test("a damaged file is read or refused with a line, and never crashes the reader", () => {
  const options = optionsIn(folderWith());
  const edit = fc.tuple(
    fc.nat(),
    fc.nat(6),
    fc.constantFrom(..."\n\t :#'\"{}[],*&!|-?%", "", "\n---\n", "<<: "),
  );
  const sample = fc.constantFrom(fixture("loose.yaml"), fixture("commented.json"));
  fc.assert(
    fc.property(sample, fc.array(edit, { minLength: 1, maxLength: 3 }), (whole, edits) => {
      const source = edits.reduce(
        (text, [at, cut, put]) =>
          text.slice(0, at % text.length) + put + text.slice((at % text.length) + cut),
        whole,
      );
      const problems = new Problems("team.yaml");
      try {
        readTeam(parseText(source, "team.yaml", problems), { problems, baseDir: options.cwd, env: {} }, {});
      } catch (error) {
        if (!(error instanceof TeamError)) throw error;
        const lineCount = source.split("\n").length;
        expect(error.problems.filter(({ line }) => !(line >= 1 && line <= lineCount))).toEqual([]);
      }
    }),
    { seed: 1, numRuns: 600 },
  );
});

test.each([`echo "x" # "y"`, `echo it's # it's so`, `echo "it's" # it's so`])(
  "the comment in %s is one",
  (line) => {
    expect(tasksOf(`tasks:\n  a: ${line}`).a.work.run).toBe(line.split(" #")[0]);
  },
);
