/** Matches `{NAME}` for any of the names. `${NAME}` is the shell's own. */
export function placeholderPattern(names: readonly string[]): string {
  return `(?<!\\$)\\{(${names.join("|")})\\}`;
}

/**
 * Turns each placeholder of a shell script into its variable, whose value the shell never parses. Each is quoted to
 * suit its place, so that it is one word inside or outside the user's own quotes.
 */
export function fillScript(script: string, variables: Readonly<Record<string, string>>): string {
  const open: string[] = [];
  const placeholder = placeholderPattern(Object.keys(variables));
  const tokens = new RegExp(`${placeholder}|\\\\[\\\\"$\`()]|\\\\?'|\\$\\(|["()]`, "g");
  return script.replace(tokens, (token, name: string | undefined) => {
    const inside = open.at(-1);
    if (name !== undefined) {
      const variable = `\${${variables[name]}}`;
      if (inside === '"') return variable;
      return inside === "'" ? `'"${variable}"'` : `"${variable}"`;
    }
    if (inside === "'") {
      // A backslash escapes nothing between single quotes.
      if (token.endsWith("'")) open.pop();
    } else if (token === "$(") open.push("(");
    else if (inside === '"') {
      if (token === '"') open.pop();
    } else if (token === ")") open.pop();
    else if (token === "(" || token === '"' || token === "'") open.push(token);
    return token;
  });
}
