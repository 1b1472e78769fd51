import { fileURLToPath } from "node:url";
import { Project } from "../../support/project.js";

const SCRIPTED = fileURLToPath(new URL("../../support/agents/scripted-acp.mjs", import.meta.url));

/** A project whose task `work` is given to the scripted agent. */
export function scripted(turns, { start, agent, task, tasks, team, env } = {}) {
  const project = new Project(
    {
      surface: "headless",
      approvals: { mode: "auto" },
      agents: { robot: { acp: [process.execPath, SCRIPTED], ...agent } },
      tasks: { work: { agent: "robot", prompt: "Polish the brass.", ...task }, ...tasks },
      ...team,
    },
    { env },
  );
  project.write("script.json", JSON.stringify({ turns, start }));
  return project;
}

/** The parameters of each such request that the agent has had. */
export function heard(project, method) {
  const messages = project
    .read("heard.jsonl")
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
  return messages.filter((message) => message.method === method).map(({ params }) => params);
}

export const prompts = (project) => heard(project, "session/prompt").map(({ prompt }) => prompt[0].text);

export async function ending(project, id = "work") {
  const { json } = await project.run().done;
  return json.tasks.find((task) => task.id === id);
}
