import { Headless } from "./headless.mjs";
import { Herdr } from "./herdr.mjs";
import { Tmux } from "./tmux.mjs";
import { Zellij } from "./zellij.mjs";

/**
 * Where a round's run is started. Each is made with the round's stage, and keeps its sockets in that folder.
 *
 * - `program` (static) must be on PATH, unless it is null.
 * - `start()` starts a server, and sets `server` to its process and `callerEnv` to the variables of the user's pane.
 * - `panes()` gives the ids of the panes that show workers.
 * - `closePane(id)` and `shutDown()` give whether they did so.
 * - `runInForeground(argv)` starts a program where it dies with the server, if the surface can.
 * - `isTheUsers(process)` says that a process is the multiplexer's or the user's, and so is no orphan.
 */
export const SURFACES = { tmux: Tmux, herdr: Herdr, zellij: Zellij, headless: Headless };
