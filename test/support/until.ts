import { setTimeout as pause } from "node:timers/promises";

/** Gives the first truthy value of `look`. For what announces itself by no event, such as a screen. */
export async function until(what, look, patienceMs = 60_000) {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    const seen = await look();
    if (seen) return seen;
    if (Date.now() > deadline) throw new Error(`Gave up waiting until ${what}.`);
    await pause(20);
  }
}
