import { codeOf, messageOf, usageError } from "../core/errors.js";

const FOR_RUNS = ["client", "envconfig"];
const PACKAGES = { run: FOR_RUNS, serve: [...FOR_RUNS, "worker", "workflow", "activity"] };

/** Loads a module of ours that imports Temporal's SDK, which is an optional peer. */
export async function withSdk<T>(use: keyof typeof PACKAGES, load: () => Promise<T>): Promise<T> {
  try {
    return await load();
  } catch (error) {
    if (!codeOf(error)?.endsWith("MODULE_NOT_FOUND") || !messageOf(error).includes("@temporalio/"))
      throw error;
    throw usageError(
      "temporal_not_installed",
      "Temporal's SDK is not installed beside paneward. If paneward is installed globally, add -g.",
      `npm install ${PACKAGES[use].map((name) => `@temporalio/${name}`).join(" ")}`,
    );
  }
}
