import { launch } from "./launch.js";

// Built as runner.cjs and as keeper.cjs.

launch(__filename);
