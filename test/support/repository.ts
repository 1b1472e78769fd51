import { execFileSync } from "node:child_process";
import { Project } from "./project.js";

/** A project that is a git repository, with its team and `sub/file` committed on `main`. */
export function repository(team) {
  const project = new Project(team);
  project.write(
    "../home/.gitconfig",
    "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n",
  );
  const git = (...args) =>
    execFileSync("git", args, { cwd: project.dir, env: project.env, encoding: "utf8", stdio: "pipe" }).trim();
  project.write("sub/file", "one\n");
  git("init", "-q");
  git("add", ".");
  git("commit", "-qm", "first");
  return { project, git };
}
