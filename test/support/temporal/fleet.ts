import { randomUUID } from "node:crypto";
import { Client, Connection } from "@temporalio/client";
import { afterAll, beforeAll } from "vitest";
import { startTemporal } from "../../../scripts/scaling/server.mjs";
import { reservePort } from "../../../src/os/port.js";
import { Project } from "../project.js";
import { until } from "../until.js";
import { temporalProgram } from "./install.js";

const PATIENCE_MS = 150_000;

/** A real server for the enclosing `describe`. Its members are there once the tests run. */
export function useServer() {
  const server = {};
  beforeAll(async () => {
    Object.assign(server, await startTemporal(temporalProgram(), await reservePort("127.0.0.1")));
    server.client = new Client({ connection: await Connection.connect({ address: server.address }) });
  });
  afterAll(async () => {
    await server.client?.connection.close();
    await server.stop?.();
  });
  return server;
}

/** A project in which `paneward serve` runs. */
class Machine extends Project {
  async serve(flags) {
    this.serving = this.start(["serve", "--json", ...flags]);
    const { child, output } = this.serving;
    const name = () => {
      if (child.exitCode !== null) throw new Error("serve has exited.");
      return /"machine": ?"([^"]+)"/.exec(output())?.[1];
    };
    this.name = await until("serve is ready", name, PATIENCE_MS).catch((error) => {
      throw new Error(`${error.message} It printed:\n${output()}`);
    });
    return this;
  }

  lines(name) {
    return this.read(name).split("\n").filter(Boolean);
  }
}

/** One test's own task queue, the machines that serve it and the teams that use it. */
export class Fleet {
  taskQueue = randomUUID();

  constructor(server) {
    this.server = server;
  }

  flags({ address = this.server.address } = {}) {
    return [...(address ? ["--address", address] : []), "--task-queue", this.taskQueue];
  }

  machine({ env, flags = [], address } = {}) {
    return new Machine(null, { env }).serve([...this.flags({ address }), ...flags]);
  }

  /** A project whose tasks all go to the queue. */
  team(tasks, { options, env, ...team } = {}) {
    const { server, taskQueue } = this;
    const job = { provider: "temporal", options: { address: server.address, taskQueue, ...options } };
    return new Project({ surface: "headless", defaults: { job }, tasks, ...team }, { env });
  }

  /** Every payload in a workflow's history, as text. */
  async payloads(workflowId) {
    const texts = [];
    const visit = (value) => {
      if (value instanceof Uint8Array) texts.push(Buffer.from(value).toString());
      else if (value && typeof value === "object") Object.values(value).forEach(visit);
    };
    visit(await this.server.client.workflow.getHandle(workflowId).fetchHistory());
    return texts.join("\n");
  }
}

/** Shell that notes its start, and sleeps in a child of another session unless the file `quick` is there. */
export const SLEEPER = `echo start >> starts; [ -e quick ] && exit
node -e 'const { pid } = child_process.spawn("sleep", ["3600"], { detached: true }); console.log(process.ppid, pid)' > pids`;

export async function sleeperPids(machine) {
  return (await machine.written("pids")).split(" ").map(Number);
}
