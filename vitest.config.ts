import { defineConfig } from "vitest/config";

// The time-outs only stop a hung test. No test measures speed.
const patience = { testTimeout: 90_000, hookTimeout: 90_000 };

/** Tests that sit out real timeouts or do a great deal. */
const LONG = "test/**/*.long.test.ts";

export default defineConfig({
  test: {
    maxWorkers: 3,
    projects: [
      {
        test: {
          ...patience,
          name: "default",
          include: ["test/**/*.test.ts"],
          exclude: ["test/real/**", LONG],
        },
      },
      { test: { ...patience, name: "long", include: [LONG] } },
      {
        test: {
          name: "real",
          include: ["test/real/**/*.test.ts"],
          globalSetup: [
            "test/support/agents/install.ts",
            "test/support/temporal/install.ts",
            "test/support/release.ts",
          ],
          testTimeout: 240_000,
          hookTimeout: 900_000,
        },
      },
    ],
  },
});
