import assert from "node:assert/strict";
import type { Pane, PaneFate, SurfaceProvider } from "../surface/provider.js";
import { within } from "./probe-views.js";
import { patiently, type SurfaceHarness, Trial } from "./surface-harness.js";

export type { SurfaceHarness } from "./surface-harness.js";

/** Hand `run` to any test framework. It rejects if the provider breaks the contract. */
export interface ContractCase {
  name: string;
  run(): Promise<void>;
}

type Checks<Server> = Record<string, ((trial: Trial<Server>) => Promise<void>) | undefined>;

const AWKWARD_WORDS = ["two words", "$HOME", "*", "", `'"`, "ends;", ";", "#{pane_id}", "a\nb", "né 日本"];
const AWKWARD_TEXT = `a b'"; #{pane_id} #(exit) $(exit) \u001b[31m\n日本;`;

async function assertFate(provider: SurfaceProvider, pane: Pane, fate: PaneFate): Promise<void> {
  assert.equal(await provider.inspect(pane, patiently()), fate);
}

function openingChecks<Server>(): Checks<Server> {
  return {
    async "runs the argv as it is, on a terminal"(trial) {
      const { pane, view } = await trial.open({ extraWords: AWKWARD_WORDS });
      assert.deepEqual(view.words.slice(0, -2), AWKWARD_WORDS);
      assert.ok(view.onTerminal, "The view's stdin and stdout must be a terminal.");
      assert.ok(pane.id && pane.server, "A pane needs an id and a server.");
      await assertFate(trial.provider, pane, "alive");
    },
    async "gives overlapping opens a pane each, on one server"(trial) {
      const opened = await Promise.all(Array.from({ length: 6 }, () => trial.open()));
      assert.equal(new Set(opened.map(({ pane }) => pane.id)).size, 6);
      assert.equal(new Set(opened.map(({ pane }) => pane.server)).size, 1);
      for (const { pane } of opened) await assertFate(trial.provider, pane, "alive");
    },
    async "opens panes in the windows layout"(trial) {
      const opened = [await trial.open({ layout: "windows" }), await trial.open({ layout: "windows" })];
      for (const { pane } of opened) await assertFate(trial.provider, pane, "alive");
    },
    async "takes any text as a label"(trial) {
      const label = { task: AWKWARD_TEXT, status: "waiting", activity: "blocked" } as const;
      const { pane, view } = await trial.open({ label });
      await trial.provider.label?.(pane, { ...label, activity: "idle" }, patiently());
      await trial.provider.notify?.(pane, AWKWARD_TEXT, patiently());
      assert.ok(await view.answers(), "A label ended the view.");
    },
    async "closes the one pane, and closing it again is no error"(trial) {
      const [closed, kept] = [await trial.open(), await trial.open()];
      await trial.provider.close(closed.pane, patiently());
      await closed.view.ended();
      await trial.provider.close(closed.pane, patiently());
      await assertFate(trial.provider, closed.pane, "pane-closed");
      await assertFate(trial.provider, kept.pane, "alive");
    },
    async "lets another instance inspect, adopt and close a pane"(trial) {
      const { pane, view } = await trial.open();
      trial.provider.dispose?.();
      const provider = trial.anotherProvider();
      await assertFate(provider, pane, "alive");
      provider.adopt?.(pane);
      assert.equal((await trial.open({ provider })).pane.server, pane.server);
      await provider.close(pane, patiently());
      await view.ended();
    },
  };
}

function lossChecks<Server>(harness: SurfaceHarness<Server>): Checks<Server> {
  const serverEnds = (end: "kill" | "stop") => async (trial: Trial<Server>) => {
    const opened = [await trial.open(), await trial.open()];
    const ending = harness[end]?.(trial.server);
    // The controller asks as soon as a view has gone, which may be while the server is still stopping.
    const fates = opened.map(({ pane, view }) =>
      view.ended().then(() => assertFate(trial.provider, pane, "mux-dead")),
    );
    await Promise.all([ending, ...fates]);
    for (const { pane } of opened) await trial.provider.close(pane, patiently());
  };
  return {
    async "says pane-closed of a pane that a person closed, and opens another"(trial) {
      // A server may exit with its last pane, so one is kept.
      const [closed] = [await trial.open(), await trial.open()] as const;
      await harness.closePane(trial.server, closed.pane);
      await closed.view.ended();
      await assertFate(trial.provider, closed.pane, "pane-closed");
      await trial.provider.close(closed.pane, patiently());
      assert.equal((await trial.open()).pane.server, closed.pane.server);
    },
    "says mux-dead when the server is killed": serverEnds("kill"),
    "says mux-dead when the server stops in good order": harness.stop && serverEnds("stop"),
    "says mux-dead after a restart, and spares the pane that has the old id":
      harness.restart &&
      (async (trial) => {
        const old = await trial.open();
        await harness.kill(trial.server);
        await old.view.ended();
        await harness.restart?.(trial.server);
        const stranger = await trial.open({ provider: trial.anotherProvider() });
        assert.notEqual(stranger.pane.server, old.pane.server);
        for (const provider of [trial.provider, trial.anotherProvider()]) {
          await assertFate(provider, old.pane, "mux-dead");
          await provider.close(old.pane, patiently());
          await assertFate(provider, stranger.pane, "alive");
        }
        assert.ok(await stranger.view.answers(), "Closing the old pane ended another one's program.");
        assert.equal((await trial.open()).pane.server, stranger.pane.server);
      }),
    "never takes a hung server for dead, and gives up when aborted":
      harness.freeze &&
      (async (trial) => {
        const { pane } = await trial.open();
        await harness.freeze?.(trial.server);
        const options = { signal: AbortSignal.timeout(200) };
        const calls = Promise.allSettled([
          trial.provider.inspect(pane, options).catch(() => "unknown"),
          trial.provider.open(trial.request().request, options),
        ]);
        const [fate, opening] = await within("the aborted calls have settled", calls);
        assert.deepEqual(fate, { status: "fulfilled", value: "unknown" });
        assert.equal(opening.status, "rejected");
      }),
    "leaves the focus alone until it is asked":
      harness.focusedPane &&
      (async (trial) => {
        const before = await harness.focusedPane?.(trial.server);
        const [first, second] = [await trial.open(), await trial.open(), await trial.open()] as const;
        await trial.provider.label?.(
          second.pane,
          { task: "a", status: "waiting", activity: "blocked" },
          patiently(),
        );
        await trial.provider.close(first.pane, patiently());
        assert.equal(await harness.focusedPane?.(trial.server), before);
        if (!trial.provider.focus) return;
        await trial.provider.focus(second.pane, patiently());
        assert.equal(await harness.focusedPane?.(trial.server), second.pane.id);
      }),
  };
}

/** The cases that every surface provider must pass. Each starts and destroys a server of its own. */
export function surfaceContract<Server>(harness: SurfaceHarness<Server>): ContractCase[] {
  const checks = { ...openingChecks<Server>(), ...lossChecks(harness) };
  return Object.entries(checks).flatMap(([name, check]) => {
    if (!check) return [];
    const run = async (): Promise<void> => {
      const trial = new Trial(harness, await harness.start());
      await check(trial).finally(() => trial.finish());
    };
    return [{ name, run }];
  });
}
