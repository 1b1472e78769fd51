import { playDemo } from "../demo/play.js";
import { exitCodeOf } from "../foreground.js";
import { type Invocation, printJson, say } from "../invocation.js";
import { columns } from "../render/columns.js";
import { painterFor } from "../render/style.js";

const NEXT_STEPS = [
  ['paneward exec "npm test" "npm run lint"', "run your own commands"],
  ["paneward init", "write a team file for this project"],
  ["paneward run", "run it; inside tmux, in live panes"],
];

export default async function demo(invocation: Invocation): Promise<number> {
  const { options, env } = invocation;
  const paint = painterFor(options.json ? process.stderr : process.stdout, env);
  const { status, summary, moral } = await playDemo(invocation, paint);
  if (status.status === "cancelled") say(invocation, "The demo was stopped, and has left nothing behind.");
  else {
    const steps = columns(
      NEXT_STEPS.map(([command = "", why = ""]) => [`  ${paint("cyan", command)}`, paint("dim", why)]),
    );
    say(invocation, "", ...summary, "", ...moral, "", paint("bold", "Try next:"), ...steps);
  }
  if (options.json) printJson(status);
  return exitCodeOf(status);
}
