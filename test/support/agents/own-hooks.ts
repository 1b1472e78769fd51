import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

export const teamOf = (run) => JSON.parse(run.read("team.yaml"));

/** The configuration that a person gets by trusting their hooks in Codex's dialog. */
async function codexTrust(run) {
  const { command, env } = teamOf(run).agents.codex;
  const server = spawn(command[0], [...command.slice(1), "app-server"], {
    cwd: run.dir,
    env: { ...run.project.env, ...env },
  });
  const send = (message) => server.stdin.write(`${JSON.stringify(message)}\n`);
  send({ id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } });
  let hooks = [];
  for await (const line of createInterface({ input: server.stdout })) {
    const { id, result } = JSON.parse(line);
    if (id === 1) send({ id: 2, method: "hooks/list", params: { cwds: [run.dir] } });
    if (id !== 2) continue;
    hooks = result.data[0].hooks;
    server.stdin.end();
  }
  return hooks
    .map(({ key, currentHash }) => `[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`)
    .join("");
}

export const CLAUDE_SETTINGS = "../home/.claude/settings.json";

/** Gives the user of a prepared run shell commands as hooks, by event. Gives the file that holds them. */
export const ADD_OWN_HOOKS = {
  claude(run, commands) {
    const hooks = Object.entries(commands).map(([event, command]) => [
      event,
      [{ hooks: [{ type: "command", command }] }],
    ]);
    run.project.write(CLAUDE_SETTINGS, JSON.stringify({ hooks: Object.fromEntries(hooks) }));
    return CLAUDE_SETTINGS;
  },
  async codex(run, commands) {
    const file = "../home/.codex/config.toml";
    for (const [event, command] of Object.entries(commands)) {
      const hook = `{ type = "command", command = ${JSON.stringify(command)} }`;
      appendFileSync(run.project.path(file), `[[hooks.${event}]]\nhooks = [${hook}]\n`);
    }
    appendFileSync(run.project.path(file), await codexTrust(run));
    return file;
  },
};

/** Gives the user of a prepared run a pi extension. `body` has pi's API as `pi`. */
export function addOwnExtension(run, body) {
  run.project.write("../home/.pi/agent/extensions/own.ts", `export default function (pi) {\n${body}\n}\n`);
}
