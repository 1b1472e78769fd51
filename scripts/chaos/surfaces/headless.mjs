/** No multiplexer at all. */
export class Headless {
  static program = null;
  server = null;
  callerEnv = {};
  #stage;

  constructor(stage) {
    this.#stage = stage;
  }

  start() {}

  panes() {
    return [];
  }

  shutDown() {
    return false;
  }

  runInForeground([program, ...args]) {
    this.#stage.run(program, args);
  }

  isTheUsers() {
    return false;
  }
}
