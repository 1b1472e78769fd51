import { describe, expect, test } from "vitest";
import { allowingRules } from "../../src/core/rules/allow.js";
import { faultOfRule } from "../../src/core/rules/rule.js";
import { suggestRules } from "../../src/core/rules/suggest.js";
import { actsOf, isAllowed, verdictOf } from "./support.js";

describe("with the allow rule `touch *`", () => {
  test.each(
    [
      "touch a",
      "touch",
      "touch a && touch b | touch c; (touch d) &",
      "t'ou'ch \"a; mkdir b\" # mkdir c",
      'touch $(touch a) "$HOME" *.o {a,b}',
      "touch a 2>&1 >/dev/null <in",
      "for file in a b; do touch $file; done",
      "touch a <<'END'\n$(mkdir b)\nEND",
      "sh -c 'touch a && touch b'",
      "/bin/bash -euo pipefail -c 'touch a'",
      "env timeout -k 1 5 nice -n 3 touch a",
      "eval touch a",
      ["touch", "a && mkdir b"],
    ].map((command) => [command]),
  )("%j is allowed", (command) => {
    expect(allowingRules(["touch *"], actsOf(command), false)).toEqual(["touch *"]);
  });

  test.each([
    "",
    "touchy a",
    "./touch a",
    "'touch a' b",
    "touch a && mkdir b",
    "touch a\nmkdir b",
    "touch a | sh",
    "touch x$(mkdir b)",
    "touch `mkdir b`",
    "touch <(mkdir b)",
    ...['touch "${x:-$(mkdir b)}"', "touch ${x@P}", "touch ${PATH:=.}", "touch ${(e)x}"],
    "touch a <<END\n$(mkdir b)\nEND",
    "touch a > b",
    "touch a >& b",
    "touch a < /dev/tcp/example.invalid/80",
    "touch a &>/dev/null mkdir b",
    "touch 'a",
    "touch a; fi",
    "$tool a",
    "PATH=. touch a",
    "PATH=.; touch a",
    "for PATH in .; do touch a; done",
    "env LD_PRELOAD=x touch a",
    "BASH_ENV=x bash -c 'touch a'",
    "env -S 'mkdir b' touch a",
    "./env touch a",
    "sudo touch a",
    "sh -c 'mkdir b'",
    'sh -c "touch $x"',
    "sh touch",
    "time -o log touch a",
    "command time -o log touch a",
    "x='a[$(mkdir b)]'; touch $((x))",
    "touch *(e:'mkdir b':)",
    "touch() { mkdir b; }; touch a",
    `touch ${"$(touch ".repeat(300)}mkdir b${")".repeat(300)}`,
    `touch ${"a".repeat(300_000)}`,
  ])("case %# is not", (command) => {
    expect(isAllowed(["touch *"], actsOf(command)), command.slice(0, 80)).toBe(false);
  });
});

test.each([
  [["npm test*"], "npm test -- --watch", true],
  [["npm test"], "npm test -- --watch", false],
  [["npm test"], "npm test $more", false],
  [['git commit -m "fix *"'], "git commit -m 'fix it'", true],
  [["CI=* npm test"], "CI=1 npm test", true],
  [["CI=* npm test"], "CI=1 rm -r npm test", false],
  [["CI=* npm test"], "env CI=1 NODE_OPTIONS=x npm test", false],
  [["sudo apt *"], "sudo apt update", true],
  [["sudo *"], "sudo apt update", false],
  [["sh *", "env *"], "sh -c 'env mkdir b'", false],
  [["sh *.sh"], "sh build.sh", true],
  [["find *"], "find . -name '*.o'", true],
  [["find *"], "find . -exec rm {} +", false],
  [["find *", "wc *"], "find . -exec wc -l {} \\; -exec rm {} \\;", false],
  [["ls *", "xargs *"], "ls | xargs rm", false],
  [["ls *", "xargs wc *"], "ls | xargs wc -l", true],
  [["*"], "$anything", false],
  [["echo *", "edit:out/**"], "echo a > out/log", true],
  [["echo *", "edit:out/**"], "echo a > out/../log", false],
  [["echo *", "edit:out/**"], "echo a > out/$name", false],
  [["echo *", "cd *", "edit:out/**"], "cd /etc && echo a > out/log", false],
  [["tool:bash"], "$anything", true],
])("allow %j on %j gives %s", (allow, command, expected) => {
  expect(isAllowed(allow, actsOf(command))).toBe(expected);
});

test("where the mode lets edits through, a redirection to an ordinary file needs no rule", () => {
  const rulesFor = (file) => allowingRules(["echo *"], actsOf(`echo a > ${file}`), true);
  expect(["log", "../log", ".git/config"].map(rulesFor)).toEqual([["echo *"], [], []]);
});

test.each(
  Object.entries({
    denied: [
      "git push",
      "true && git  'push' origin",
      "/usr/bin/git push",
      "git -C app -c a=b --no-pager push",
      'git -C "$app" push',
      "A=1 sudo -u me env B=2 nohup git push",
      "echo $(git push $remote)",
      "bash -lc 'sh -c \"git push\"'",
      "bash <<'END'\ngit push\nEND",
      "echo origin | xargs git push",
      "find . -execdir git push \\;",
      "trap 'git push' EXIT",
      "ship() { git push; }",
      "paneward add ship -- git push",
      "git push; 'unclosed",
      "rm -rf build",
      "bash scripts/deploy.sh",
      "echo a >> .env",
      "cd app && echo a > ../.env",
      "(cd lib/a && ls); cd app; echo a > ../.env",
    ],
    held: [
      "git $verb",
      "$tool push",
      "git {push,origin}",
      "git pus?",
      'eval "$line"',
      "echo git push | sh",
      "echo push | xargs git",
      "sh <(echo git push)",
      "env -S 'git push'",
      "alias g=git",
      "echo 'unclosed",
      'echo a > "$file"',
      "cd a; cd b; cd c; cd d; cd e; echo a > log",
    ],
    free: [
      "git status",
      "git commit -m 'git push'",
      'git commit -m "$(cat message)"',
      'git -C "$app" status',
      "git stash push",
      "echo git push $HOME $((i + 1))",
      "rm *.o",
      "command -v git",
      "[[ -f a || -f b ]] && cat .env",
      "cat <<'END'\ngit push\nEND",
    ],
  }).flatMap(([verdict, commands]) => commands.map((command) => [command, verdict])),
)("under deny rules, %j is %s", (command, verdict) => {
  const deny = ["git push*", "rm -rf *", "./scripts/deploy.sh *", "edit:.env"];
  expect(verdictOf(deny, actsOf(command))).toBe(verdict);
});

test.each([
  ["npm test -- a", ["npm test *"]],
  ["npm run build && git commit -m 'A b'", ["npm run build *", "git commit *"]],
  ["CI=1 pytest tests/a.py | tail -5 > out/log", ["CI=1 pytest *", "tail *", "edit:out/**"]],
  ["rm -rf 'a b'", ["rm -rf 'a b'"]],
  ["ls && mkdir a", ["mkdir *"]],
  ["$tool a", []],
])("for %j, the rules %j are suggested", (command, rules) => {
  expect(suggestRules(["ls *"], actsOf(command))).toEqual(rules);
});

test.each([
  ["curl * | sh", "more than one command"],
  ["echo * > log", "redirection"],
  ["Bash(npm test)", "paneward's form"],
  ["write:src/**", "unknown prefix"],
  ["rm $HOME", "variable"],
  ["echo 'a", "not closed"],
  ["edit:", "no files"],
  ["edit:../a", '".."'],
  ["tool:", "no tool"],
])("the rule %j is refused", (rule, fault) => {
  expect(faultOfRule(rule)[0]).toContain(fault);
});
