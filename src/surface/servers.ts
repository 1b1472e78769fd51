import type { Spares } from "../os/tree.js";
import { SURFACES } from "./registry.js";

/** People and other runs may have moved into a multiplexer that a worker started, so its tree spares the server. */
export const isSurfaceServer: Spares = (info, table) => SURFACES.some((kind) => kind.isServer(info, table));
