// Turns the team's JSON schema into the TypeScript types that the library exports. They are written out, and
// not inferred from the fields, because only then can each key's description be its doc comment.

const HEADER = "// Written by `npm run schema` from the keys in task-keys.ts and team-keys.ts. Edit those.";

/** The mapping among the forms that a value may take. */
const mappingOf = (schema) => [schema, ...(schema.anyOf ?? [])].find(({ properties }) => properties);

/** The alternatives of a schema's type. `names` has the mappings that are declared apart. */
function formsOf(schema, names) {
  const { anyOf, type, items, properties, additionalProperties } = schema;
  if (names.has(schema)) return [names.get(schema)];
  if (anyOf) return anyOf.flatMap((form) => formsOf(form, names));
  if (schema.enum) return schema.enum.map((choice) => JSON.stringify(choice));
  if ("const" in schema) return [JSON.stringify(schema.const)];
  if (properties) return [membersOf(schema, names)];
  if (type === "array") return [`(${typeOf(items, names)})[]`];
  if (type === "object") return [`Record<string, ${typeOf(additionalProperties, names)}>`];
  return [type ?? "unknown"].flat().map((name) => (name === "integer" ? "number" : name));
}

const typeOf = (schema, names) => [...new Set(formsOf(schema, names))].join(" | ");

function membersOf({ properties }, names) {
  const members = Object.entries(properties).map(
    ([key, schema]) => `/** ${schema.description} */\n${key}?: ${typeOf(schema, names)};`,
  );
  return `{\n${members.join("\n")}\n}`;
}

/** The text of src/team/input.ts, before it is formatted. */
export function inputTypes(team) {
  const { tasks, agents, defaults, surface } = team.properties;
  const declared = [
    [
      mappingOf(tasks.additionalProperties),
      "TaskInput",
      "One task, with the keys that it has in a team file.",
    ],
    [
      mappingOf(agents.additionalProperties),
      "AgentInput",
      "Another account or set of flags for a known agent, or any other program as an agent.",
    ],
    [team, "TeamInput", "A team as an object, with the keys of a team file."],
  ];
  const ownKeys = Object.keys(declared[0][0].properties).filter((key) => !(key in defaults.properties));
  const names = new Map([
    ...declared,
    [surface, "SurfaceChoice"],
    [defaults, `Omit<TaskInput, ${typeOf({ enum: ownKeys }, new Map())}>`],
  ]);
  const interfaces = declared.map(
    ([schema, name, comment]) => `/** ${comment} */\nexport interface ${name} ${membersOf(schema, names)}`,
  );
  return [HEADER, 'import type { SurfaceChoice } from "../surface/registry.js";', ...interfaces].join("\n\n");
}
