import { defineConfig } from "tsup";

// Declarations take many times as long as the code, and tests have no use for them.
export default defineConfig({
  entry: { index: "src/index.ts", testing: "src/testing/index.ts" },
  format: "esm",
  dts: { only: true },
});
