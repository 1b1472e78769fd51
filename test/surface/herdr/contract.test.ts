import { describe, expect, test } from "vitest";
import { surfaceContract } from "../../../src/testing/surface-contract.js";
import { herdrHarness, herdrName } from "../../support/herdr.js";

describe(`on ${herdrName}, the provider`, () => {
  for (const { name, run } of surfaceContract(herdrHarness)) test(name, run);
});

test.each([
  {
    fault: "calls every loss pane-closed",
    name: "killed",
    change: () => ({ inspect: async () => "pane-closed" }),
  },
  {
    fault: "calls a hung server dead",
    name: "hung server",
    change: () => ({ inspect: async () => "mux-dead" }),
  },
  {
    fault: "closes by id alone",
    name: "after a restart",
    change: (herdr) => ({ close: (pane) => herdr.closePane(pane.id) }),
  },
])("the contract fails a provider that $fault", async ({ name, change }) => {
  const createProvider = (herdr) => Object.assign(herdrHarness.createProvider(herdr), change(herdr));
  const { run } = surfaceContract({ ...herdrHarness, createProvider }).find((each) =>
    each.name.includes(name),
  );
  await expect(run()).rejects.toMatchObject({ code: "ERR_ASSERTION" });
});
