import type { Spares } from "../os/tree.js";
import { SURFACES } from "./registry.js";

/** A worker's tree spares a multiplexer server that the worker started, since people and other runs may be using it. */
export const isSurfaceServer: Spares = (info, table) => SURFACES.some((kind) => kind.isServer(info, table));
