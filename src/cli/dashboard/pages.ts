import { canRevise } from "../../core/dashboard/offers.js";
import { nameOf } from "../../core/dashboard/words.js";
import { messageOf } from "../../core/errors.js";
import { commandFor } from "../../core/quote.js";
import { describeSuspicion } from "../../core/report/facts.js";
import type { ApprovalStatus, QuestionStatus } from "../../core/report/types.js";
import { hasEnded } from "../../core/select.js";
import { outcomeOf } from "../../core/stage.js";
import type { Task } from "../../core/state.js";
import { diffRows } from "../render/diff.js";
import type { Tone } from "../render/style.js";
import { wrap } from "../render/width.js";
import type { Board } from "./board.js";
import { type Dialog, TextPrompt } from "./dialogs.js";
import { Pager } from "./pager.js";
import type { Hint, Line, Span } from "./text.js";

const MARGIN: Span = ["  │ ", "dim"];
const BACK: Hint = ["esc", "back"];

function prose(text: string, width: number, ...tones: Tone[]): Line[] {
  return wrap(text, width - 2, true).map((row) => [[`  ${row}`, ...tones]]);
}

/** Puts a margin before a worker's text, so that none of its lines can pass for a line of paneward's. */
function quotation(text: string, width: number, atSpaces: boolean): Line[] {
  return wrap(text, width - 4, atSpaces).map((row) => [MARGIN, [row]]);
}

/** Caches the lines until the width changes. Wrapping a long text again for each key would be too slow. */
function perWidth(build: (width: number) => Line[]): (width: number) => Line[] {
  let built: { width: number; lines: Line[] } | undefined;
  return (width) => {
    if (built?.width !== width) built = { width, lines: build(width) };
    return built.lines;
  };
}

/** Follows the latest attempt's output, and holds still while the person has scrolled back. */
export function logPage({ outputs, run }: Board, task: Task): Dialog {
  let pager = new Pager();
  let picked: number | null = null;
  let read = { number: 0, version: 0, lines: perWidth((width) => prose("No output yet.", width, "dim")) };
  const catchUp = (): void => {
    const number = picked ?? task.attempts.length;
    const attempt = task.attempts[number - 1];
    if (!attempt || !pager.atEnd) return;
    const version = outputs.versionOf(attempt);
    if (number === read.number && version === read.version) return;
    const { text, cut } = outputs.longEnd(attempt);
    const whole = `For what came before: ${commandFor(run, "logs", task.plan.id, "--attempt", String(number))}`;
    const lines = perWidth((width) => [
      ...(cut ? prose(whole, width, "dim") : []),
      ...(text ? wrap(text, width).map((row): Line => [[row]]) : prose("No output.", width, "dim")),
    ]);
    read = { number, version, lines };
  };
  return {
    body(width, height) {
      catchUp();
      const attempt = task.attempts[read.number - 1];
      const facts = attempt
        ? ` · attempt ${read.number} of ${task.attempts.length} · ${outcomeOf(attempt) ?? "running"}`
        : "";
      return pager.show(
        [
          [nameOf(task), "bold"],
          [facts, "dim"],
        ],
        read.lines(width),
        { width, height },
        true,
      );
    },
    footer: (width) => pager.footer(task.attempts.length > 1 ? [["←→", "attempt"], BACK] : [BACK], width),
    onKey(key) {
      const step = { left: -1, right: 1 }[key.name];
      if (step) {
        const number = Math.max(1, read.number + step);
        picked = number < task.attempts.length ? number : null;
        pager = new Pager();
      }
      pager.scroll(key);
      return key.name === "q" || key.name === "l";
    },
  };
}

/** A longer diff would take seconds to lay out. */
const LONGEST_DIFF = 512 * 1024;

/** Shows a task's changes. `decide` is called with the key that the person chose: revise (e), merge (m) or drop (x). */
export function diffPage(
  { run }: Board,
  task: Task,
  decide: (key: "e" | "m" | "x") => void,
): Dialog & { fill(diff: Promise<string>): Promise<void> } {
  const pager = new Pager();
  const remark = (text: string): ((width: number) => Line[]) =>
    perWidth((width) => prose(text, width, "dim"));
  const rest = remark(`For the rest: ${commandFor(run, "diff", task.plan.id)}`);
  const layOut = (diff: string): ((width: number) => Line[]) =>
    perWidth((width) => [
      ...diffRows(diff.slice(0, LONGEST_DIFF), width).map((row): Line => [row]),
      ...(diff.length > LONGEST_DIFF ? rest(width) : []),
    ]);
  let lines = remark("Reading the worktree…");
  const keys = (): Hint[] => [
    ...(hasEnded(task) ? [["m", "merge"] as Hint, ["x", "drop"] as Hint] : []),
    ...(canRevise(task) ? [["e", "revise"] as Hint] : []),
    BACK,
  ];
  return {
    async fill(diff) {
      lines = await diff.then(
        (text) => (text ? layOut(text) : remark("It has changed nothing.")),
        (error) => remark(messageOf(error)),
      );
    },
    body: (width, height) =>
      pager.show(
        [
          [nameOf(task), "bold"],
          [" · diff", "dim"],
        ],
        lines(width),
        { width, height },
      ),
    footer: (width) => pager.footer(keys(), width),
    onKey(key) {
      pager.scroll(key);
      const { name } = key;
      const isVerdict = name === "e" || name === "m" || name === "x";
      if (isVerdict) decide(name);
      return isVerdict || name === "q" || name === "v";
    },
  };
}

/** Shows the exact call, or an edit's diff. The call cannot be approved until the person has scrolled to the end. */
export function approvalPage(
  call: ApprovalStatus,
  place: string | undefined,
  decide: (verdict: "approve" | "always" | "like" | "deny") => void,
): Dialog {
  const pager = new Pager();
  let seen = false;
  const suggests = call.suggestedRules.length > 0;
  const lines = perWidth((width) => [
    ...prose(place ?? "", width, "dim"),
    ...(call.summary === call.input ? [] : [...prose(call.summary.replaceAll("\n", " "), width, "bold"), []]),
    ...(call.diff === undefined
      ? quotation(call.input, width, false)
      : diffRows(call.diff, width - 4).map((row): Line => [MARGIN, row])),
    ...(suggests
      ? [
          [],
          ...prose(`r also allows later calls that match: ${call.suggestedRules.join(", ")}`, width, "dim"),
        ]
      : []),
    ...(call.suspect ? [[], ...prose(describeSuspicion(call.suspect), width, "red")] : []),
    ...(call.repeats
      ? [
          [],
          ...prose(
            `It was started once under ${call.repeats}, and its outcome is unknown. Check before approving.`,
            width,
            "red",
          ),
        ]
      : []),
  ]);
  const title: Line = [
    [`${call.taskId} wants approval`, "yellow", "bold"],
    [` · ${call.id} · ${call.effect}`, "dim"],
  ];
  return {
    body(width, height) {
      const shown = pager.show(title, lines(width), { width, height });
      seen ||= pager.atEnd;
      return shown;
    },
    footer(width) {
      const approving: Hint[] = seen
        ? [["y", "approve"], ["A", "always"], ...(suggests ? [["r", "add rule"] satisfies Hint] : [])]
        : [["end", "read on to approve"]];
      return pager.footer([...approving, ["d", "deny"], BACK], width);
    },
    onKey(key) {
      pager.scroll(key);
      const verdict = ({ y: "approve", A: "always", r: suggests && "like", d: "deny" } as const)[key.name];
      if (!verdict || (verdict !== "deny" && !seen)) return key.name === "q" || key.name === "n";
      decide(verdict);
      return true;
    },
  };
}

export function questionPage(
  question: QuestionStatus,
  place: string | undefined,
  answer: (text: string) => void,
): Dialog {
  const pager = new Pager();
  const prompt = new TextPrompt("Your answer", answer);
  const lines = perWidth((width) => [
    ...prose(place ?? "", width, "dim"),
    ...quotation(question.text, width, true),
  ]);
  const title: Line = [
    [`${question.taskId} asks`, "yellow", "bold"],
    [` · ${question.id}`, "dim"],
  ];
  return {
    body: (width, height) => pager.show(title, lines(width), { width, height }),
    footer: (width) => prompt.footer(width),
    onKey(key) {
      if (/up$|down$/.test(key.name)) pager.scroll(key);
      return prompt.onKey(key);
    },
  };
}

export function helpPage(keys: Hint[]): Dialog {
  const pager = new Pager();
  const lines = keys.map(([key, meaning]): Line => [[`  ${key.padEnd(16)}`, "bold"], [meaning]]);
  return {
    body: (width, height) => pager.show([["Keys", "bold"]], [[], ...lines], { width, height }),
    footer: (width) => pager.footer([BACK], width),
    onKey(key) {
      pager.scroll(key);
      return key.name === "q" || key.name === "?";
    },
  };
}
