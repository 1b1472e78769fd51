import { once } from "./once.js";

/**
 * Loads execa on use: it is slow to load, and most runs never need it. `require` takes it from the bundle, whereas
 * `import()` would read a file that may have gone.
 */
export const loadExeca = once(() => (require("execa") as typeof import("execa")).execa);
