import { join, relative } from "node:path";
import { quoteCommand } from "../../core/quote.js";
import { type Folder, stringsIn, valueAt } from "./folder.js";
import { always, type Finding, type Kind, type Purpose, placeholder } from "./step.js";

function findings(
  commands: Partial<Record<Purpose, string | false>>,
  reaches: (folder: Folder) => boolean = always,
): Finding[] {
  return Object.entries(commands).flatMap(([purpose, run]) =>
    run ? [{ purpose: purpose as Purpose, run, reaches }] : [],
  );
}

function usesClippy(folder: Folder, manifest: unknown): boolean {
  const workflows = folder.lineage().at(-1)?.child(".github").child("workflows");
  return Boolean(
    folder.has("clippy.toml", ".clippy.toml") ||
      (valueAt(manifest, "lints", "clippy") ?? valueAt(manifest, "workspace", "lints", "clippy")) ||
      workflows?.names.some((name) => /\bcargo\b.* clippy\b/.test(workflows.read(name))),
  );
}

function findCargo(folder: Folder): Finding[] {
  if (!folder.has("Cargo.toml")) return [];
  const manifest = folder.parsed("Cargo.toml");
  const workspace = valueAt(manifest, "workspace");
  // Without `--workspace`, Cargo takes only the root package, or the default members if the project has chosen some.
  const scope =
    workspace && stringsIn(valueAt(workspace, "default-members")).length === 0 ? " --workspace" : "";
  const lint = usesClippy(folder, manifest) && `cargo clippy${scope}`;
  return findings({ lint, build: `cargo build${scope}`, test: `cargo test${scope}` }, () =>
    Boolean(workspace),
  );
}

/** The folders that a go.work names, in `use` lines and blocks. */
function modulesOf(work: string): string[] {
  const uses = work.replace(/\/\/.*/g, "").matchAll(/^\s*use\s*(?:\(([^)]*)\)|(.+))/gm);
  return [...uses]
    .flatMap(([, block, line = ""]) => (block ?? line).split("\n"))
    .map((path) => path.trim().replace(/^"(.*)"$/, "$1"))
    .filter(Boolean)
    .map((path) => join(path, "."));
}

function findGo(folder: Folder): Finding[] {
  if (!folder.has("go.mod", "go.work")) return [];
  // `./...` stops at the edge of a module.
  const modules = folder.has("go.work") ? modulesOf(folder.read("go.work")) : ["."];
  const packages = quoteCommand(modules.map((path) => (path === "." ? "./..." : `./${path}/...`)));
  const linter = folder.names.some((name) => name.startsWith(".golangci.")) ? "golangci-lint run" : "go vet";
  const commands = {
    lint: `${linter} ${packages}`,
    build: `go build ${packages}`,
    test: `go test ${packages}`,
  };
  return findings(commands, ({ absolute }) => modules.includes(relative(folder.absolute, absolute)));
}

function findJvm(folder: Folder): Finding[] {
  if (folder.has("pom.xml"))
    return findings({ test: `${folder.has("mvnw") ? "./mvnw" : "mvn"} --batch-mode verify` });
  const isGradle = folder.names.some((name) => /^(build|settings)\.gradle(\.kts)?$/.test(name));
  return findings({ test: isGradle && `${folder.has("gradlew") ? "./gradlew" : "gradle"} check` });
}

function findRuby(folder: Folder): Finding[] {
  if (!folder.has("Gemfile")) return [];
  const lint = folder.has(".rubocop.yml") && "bundle exec rubocop";
  if (folder.has(".rspec")) return findings({ lint, test: "bundle exec rspec" });
  if (folder.child("bin").has("rails")) return findings({ lint, test: "bin/rails test" });
  return [
    ...findings({ lint }),
    ...(folder.has("Rakefile") && folder.has("test", "spec") ? [placeholder("test")] : []),
  ];
}

const UNKNOWN_BUILDS =
  /^(CMakeLists\.txt|meson\.build|mix\.exs|composer\.json|Package\.swift|pubspec\.yaml|build\.(sbt|zig)|deno\.jsonc?|.*\.(slnx?|[cf]sproj|cabal))$/;

export const TOOLCHAINS: Kind[] = [
  { name: "cargo", tools: /\bcargo\b/i, find: findCargo },
  { name: "go", tools: /\bgo (test|build|vet)\b|\bgolangci-lint\b/, find: findGo },
  { name: "jvm", tools: /\b(mvnw?|gradlew?)\b/, find: findJvm },
  { name: "ruby", tools: /\b(bundle|rspec|rake|rails)\b/, find: findRuby },
  {
    // A part of the project that paneward cannot test gets a placeholder, so that it is not silently left out.
    name: "other",
    tools: /\b(cmake|ctest|meson|mix|composer|phpunit|swift|flutter|dart|sbt|zig|deno|dotnet|cabal)\b/,
    find: ({ names }) => (names.some((name) => UNKNOWN_BUILDS.test(name)) ? [placeholder("test")] : []),
  },
];
