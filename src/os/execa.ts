import { once } from "./once.js";

/** execa is slow to load, and most runs never need it. Unlike `import()`, this reads no file that may have gone. */
export const loadExeca = once(() => (require("execa") as typeof import("execa")).execa);
