import { basename } from "node:path";
import { launch } from "./launch.js";

// Built as runner.cjs and as keeper.cjs.

launch(__filename, basename(__filename, ".cjs"));
