/** Matches `{NAME}` for any of the names. `${NAME}` is left to the shell. */
export function placeholderPattern(names: readonly string[]): string {
  return `(?<!\\$)\\{(${names.join("|")})\\}`;
}

/**
 * Replaces each placeholder in a shell script with a variable, so that the shell never parses the value.
 * Each variable is quoted to suit its place, and is one word whether or not it is inside the user's own quotes.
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
