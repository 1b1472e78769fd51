/** A multiplexer's server and its panes. Like tmux, a restarted server gives out the same ids again. */
export class Multiplexer {
  /** Null while it is dead. */
  server = "server-0";
  /** Each has its `record`, and the worker that it `shows`. A pane and its view live and die together. */
  panes = [];
  /** How many of the next panes fail to open. */
  refusals = 0;
  #world;
  #lastId = 0;

  constructor(world) {
    this.#world = world;
  }

  /** Gives null if no pane can be opened. */
  open() {
    if (this.server === null) return null;
    if (this.refusals > 0) {
      this.refusals--;
      return null;
    }
    const pane = { record: { id: `%${++this.#lastId}`, server: this.server }, alive: true, shows: null };
    this.panes.push(pane);
    return pane;
  }

  close(pane) {
    pane.alive = false;
    this.panes = this.panes.filter((other) => other !== pane);
  }

  closeAll() {
    for (const pane of this.panes) this.close(pane);
  }

  die() {
    this.closeAll();
    this.server = null;
  }

  restart() {
    if (this.server !== null) return;
    this.server = `server-${this.#world.serial()}`;
    this.#lastId = 0;
  }
}
