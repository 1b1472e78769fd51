import { type Folder, stringsIn, valueAt } from "./folder.js";
import { always, type Finding, type Kind, placeholder } from "./step.js";

const MARKS = ["pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "manage.py", "pytest.ini", "tox.ini"];
const REQUIREMENTS = /^.*requirements.*\.(txt|in)$/;
const RUNNERS = [
  ["uv.lock", "uv run "],
  ["poetry.lock", "poetry run "],
  ["pdm.lock", "pdm run "],
  ["Pipfile", "pipenv run "],
] as const;

const isPackage = (tool: string, requirement: string): boolean =>
  new RegExp(`^\\s*${tool}(?![\\w.-])`, "i").test(requirement);

/** What a Python project says of its tools. */
class Settings {
  readonly #folder: Folder;
  readonly #toml: unknown;

  constructor(folder: Folder) {
    this.#folder = folder;
    this.#toml = folder.parsed("pyproject.toml");
  }

  /** The keys of a tool's settings, or null if it has none. */
  keysOf(tool: string): string[] | null {
    const table = valueAt(this.#toml, "tool", tool);
    if (table) return Object.keys(valueAt(table, "ini_options") ?? table);
    const section = new RegExp(`^\\[(?:tool:)?${tool}\\]([^]*?)(?=^\\[|(?![^]))`, "m");
    const files = [`${tool}.ini`, `.${tool}.ini`, "setup.cfg", "tox.ini"];
    const body = files
      .map((name) => section.exec(this.#folder.read(name))?.[1])
      .find((text) => text !== undefined);
    return body === undefined ? null : (body.match(/^\w+/gm) ?? []);
  }

  /** The names of the lists in a table that ask for the tool. */
  #listsWith(tool: string, ...table: string[]): string[] {
    return Object.entries(valueAt(this.#toml, ...table) ?? {})
      .filter(([, list]) => stringsIn(list).some((requirement) => isPackage(tool, requirement)))
      .map(([name]) => name);
  }

  uses(tool: string): boolean {
    const folder = this.#folder;
    const files = [
      ...folder.names.filter((name) => REQUIREMENTS.test(name)),
      "pyproject.toml",
      "Pipfile",
      "setup.cfg",
      "tox.ini",
    ];
    const tables = [
      ["dependency-groups"],
      ["project", "optional-dependencies"],
      ["tool", "uv"],
      ["tool", "pdm", "dev-dependencies"],
    ];
    return (
      this.keysOf(tool) !== null ||
      tables.some((table) => this.#listsWith(tool, ...table).length > 0) ||
      this.#listsWith(tool, "project").includes("dependencies") ||
      files.some((name) =>
        folder
          .read(name)
          .split("\n")
          .some((line) => isPackage(tool, line)),
      )
    );
  }

  /** uv installs only the default groups, and no extra, unless it is asked to. */
  #uvFlag(tool: string): string {
    const defaults = valueAt(this.#toml, "tool", "uv", "default-groups") ?? ["dev"];
    const groups = this.#listsWith(tool, "dependency-groups");
    const [extra] = this.#listsWith(tool, "project", "optional-dependencies");
    if (defaults === "all" || groups.some((group) => stringsIn(defaults).includes(group))) return "";
    const [flag, name] = groups[0] ? ["--group", groups[0]] : ["--extra", extra];
    return name && /^\w[\w.-]*$/.test(name) ? `${flag} ${name} ` : "";
  }

  /** The command that runs the tool in the project's own environment. */
  command(tool: string): string {
    const folder = this.#folder;
    const [, runner] = folder.lineage().flatMap((one) => RUNNERS.filter(([file]) => one.has(file)))[0] ?? [];
    if (runner) return runner + (runner === "uv run " ? this.#uvFlag(tool) : "") + tool;
    const venv = [".venv", "venv"].find((name) => folder.child(name).child("bin").has(tool));
    return venv ? `${venv}/bin/${tool}` : tool === "python" ? "python3" : tool;
  }
}

function findTests(folder: Folder, settings: Settings): Finding[] {
  const tests = ["tests", "test"].filter((name) => folder.has(name)).map((name) => folder.child(name));
  if (
    settings.uses("pytest") ||
    [folder, ...tests].some((one) => one.has("conftest.py", "pytest.ini", "pytest.toml"))
  ) {
    const isNarrowed = settings.keysOf("pytest")?.includes("testpaths");
    return [{ purpose: "test", run: settings.command("pytest"), reaches: () => !isNarrowed }];
  }
  if (folder.has("manage.py"))
    return [{ purpose: "test", run: `${settings.command("python")} manage.py test` }];
  if (folder.has("tox.ini") && settings.keysOf("tox"))
    return [{ purpose: "test", run: settings.command("tox"), reaches: always }];
  // Before Python 3.12, unittest succeeds when it finds no test. So a placeholder is written instead of a guess.
  return [folder, ...tests].some(({ names }) => names.some((name) => /^test.*\.py$/.test(name)))
    ? [placeholder("test")]
    : [];
}

function findTools(folder: Folder): Finding[] {
  if (!folder.has(...MARKS) && !folder.names.some((name) => REQUIREMENTS.test(name))) return [];
  const settings = new Settings(folder);
  const hasRuff = settings.uses("ruff") || folder.has("ruff.toml", ".ruff.toml");
  const linter = hasRuff
    ? `${settings.command("ruff")} check`
    : (settings.uses("flake8") || folder.has(".flake8")) && settings.command("flake8");
  // A path on the command line would replace those that the settings name.
  const namesFiles = settings.keysOf("mypy")?.some((key) => ["files", "packages", "modules"].includes(key));
  const checker = settings.uses("mypy")
    ? `${settings.command("mypy")}${namesFiles ? "" : " ."}`
    : (settings.uses("pyright") || folder.has("pyrightconfig.json")) && settings.command("pyright");
  return [
    ...(linter ? [{ purpose: "lint" as const, run: linter, reaches: always }] : []),
    ...(checker ? [{ purpose: "typecheck" as const, run: checker, reaches: () => !namesFiles }] : []),
    ...findTests(folder, settings),
  ];
}

export const python: Kind = {
  name: "python",
  tools: /\b(pytest|python3?|ruff|mypy|tox|uv|poetry)\b/,
  find: findTools,
};
