import { createInterface } from "node:readline";
import { refusal } from "../../core/errors.js";
import { parseObject } from "../../wire/lines.js";
import { programOf, takeFlag, userArgs } from "../adapter.js";
import type { AgentAttempt } from "../host.js";
import { at, listAt, numberAt, textAt } from "../json.js";
import { rejectedFlag } from "../rejected-flag.js";
import { type Pipes, runBeside } from "../side-process.js";
import { CODEX, hookFlags, hooksOf } from "./flags.js";

export interface CodexFacts {
  /** The value of `hooks.state` that trusts paneward's hooks, and no others. */
  hookTrust: Record<string, { trusted_hash: string }>;
  /** The user's configuration, with the team file's `-c` flags applied. */
  config: unknown;
  /** The keys in `config` that are not defaults. */
  chosen: string[];
  /** The user's own UserPromptSubmit hooks, each as its command and its file. */
  promptHooks: string[];
}

const [INITIALIZE, HOOKS, CONFIG] = [1, 2, 3];

export function probeArgv(attempt: AgentAttempt): string[] {
  const given = (flag: string, ...aliases: string[]): string[] =>
    takeFlag(userArgs(attempt), flag, ...aliases).values.flatMap((value) => [flag, value]);
  const settings = [...given("-c", "--config"), ...given("--enable"), ...given("--disable")];
  return [...programOf(attempt), ...settings, ...hookFlags(attempt), "app-server"];
}

function converse(child: Pipes, cwd: string, answers: Map<number, unknown>, onAnswered: () => void): void {
  const send = (message: unknown): boolean => child.stdin.write(`${JSON.stringify(message)}\n`);
  send({ id: INITIALIZE, method: "initialize", params: { clientInfo: { name: "paneward", version: "1" } } });
  createInterface({ input: child.stdout }).on("line", (line) => {
    const answer = parseObject(line);
    const id = numberAt(answer, "id");
    if (id === null) return;
    answers.set(id, answer);
    if (id === INITIALIZE) {
      send({ method: "initialized" });
      send({ id: HOOKS, method: "hooks/list", params: { cwds: [cwd] } });
      send({ id: CONFIG, method: "config/read", params: { cwd } });
    }
    if (!answers.has(HOOKS) || !answers.has(CONFIG)) return;
    child.stdin.end();
    onAnswered();
  });
}

/**
 * Asks Codex for its hooks and configuration, without calling a model. Codex runs only hooks whose hash is trusted, and
 * only Codex can say what that hash is.
 */
export async function probeCodex(attempt: AgentAttempt): Promise<CodexFacts> {
  const answers = new Map<number, unknown>();
  let onAnswered = (): void => {};
  const answeredAll = new Promise<void>((resolve) => {
    onAnswered = resolve;
  });
  const exited = runBeside(attempt, probeArgv(attempt), (child) =>
    converse(child, attempt.cwd, answers, onAnswered),
  );
  // The attempt need not wait while Codex shuts down.
  await Promise.race([answeredAll, exited]);
  const hooks = listAt(answers.get(HOOKS), "result.data.0.hooks");
  const commands = hooksOf(attempt).map(([, command]) => command);
  const ours = hooks.filter(
    (hook) => textAt(hook, "source") === "sessionFlags" && commands.includes(textAt(hook, "command") ?? ""),
  );
  if (ours.length === commands.length) {
    const trust = ours.map((hook) => [textAt(hook, "key"), { trusted_hash: textAt(hook, "currentHash") }]);
    const read = at(answers.get(CONFIG), "result");
    const chosen = Object.keys(at(read, "origins") ?? {});
    const promptHooks = hooks
      .filter((hook) => !ours.includes(hook) && /^user_?prompt/i.test(textAt(hook, "eventName") ?? ""))
      .map((hook) => `${JSON.stringify(textAt(hook, "command"))} in ${textAt(hook, "sourcePath")}`);
    return { hookTrust: Object.fromEntries(trust), config: at(read, "config"), chosen, promptHooks };
  }
  const exit = await exited;
  // Its stdout holds the user's configuration, which has no place in an error.
  const said = exit.output.split("\n").filter((line) => line.trim() && !/^(\{|WARNING)/.test(line));
  const answered = answers.has(HOOKS)
    ? (textAt(answers.get(HOOKS), "error.message") ??
      "its hooks are switched off, by features.hooks or by a managed policy")
    : null;
  const why = answered ?? (exit.timedOut ? "it did not answer" : said.slice(0, 3).join(" ") || "it exited");
  const message =
    rejectedFlag(CODEX, said.join("\n")) ??
    `Codex did not take paneward's hooks: ${why}. paneward was tried with Codex ${CODEX.versionsTried}.`;
  const code = exit.exitCode === 127 ? "not_installed" : "preflight_failed";
  throw refusal(code, message, "codex doctor");
}
