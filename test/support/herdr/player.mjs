import { exchange, poll } from "./server.mjs";

/**
 * Plays the steps of a recording on a server. Replies come back without what differs between machines: pids
 * and terminal ids are numbered as they appear, so it still shows which of them outlive a step.
 */
export class Player {
  #names = new Map();

  constructor(server) {
    this.server = server;
  }

  /** A step has `send`, `sendRaw` or `do`. With `until`, it is sent again until the reply holds that text. */
  async play(step) {
    if (step.do) return void (await this.server[step.do]());
    const line = step.sendRaw ?? JSON.stringify({ id: "1", ...step.send });
    let reply;
    await poll(`the reply to ${line} holds ${step.until}`, async () => {
      reply = JSON.stringify(await exchange(this.server.socket, line));
      return reply.includes(step.until ?? "");
    });
    return JSON.parse(reply.replaceAll(this.server.home, "/home/user"), (key, value) =>
      this.#steady(key, value),
    );
  }

  #steady(key, value) {
    if (key === "ratio") return Number(value.toFixed(4));
    const first = { terminal_id: 1, pid: 1001, shell_pid: 1001, foreground_process_group_id: 1001 }[key];
    if (!first) return value;
    const kind = this.#names.get(first) ?? this.#names.set(first, []).get(first);
    if (!kind.includes(value)) kind.push(value);
    const number = first + kind.indexOf(value);
    return key === "terminal_id" ? `term_${number}` : number;
  }
}
