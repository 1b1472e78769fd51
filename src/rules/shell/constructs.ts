import type { Command, SyntaxNode } from "unbash";

// The parser reads bash. An agent's shell may be zsh, and `sh` may be dash.

/**
 * Whether a variable is the script's own: no program reads a lower-case name, unless someone has exported it.
 * Names that end in `path` are excluded, because zsh ties `path` to `PATH`, and others likewise.
 */
export function isScriptVariable(name: string): boolean {
  return /^[a-z][a-z\d]*$/.test(name) && !name.endsWith("path");
}

/**
 * Whether the construct can run or change more than its commands show. Arithmetic on a variable's text is an example.
 */
export function isOpaque(node: SyntaxNode): boolean {
  switch (node.type) {
    case "Function":
    case "Coproc":
    case "Select":
    case "TestCommand":
    case "ArithmeticCommand":
    case "ArithmeticFor":
    case "ArithmeticCommandExpansion":
    case "ExtendedGlob":
    case "ArrayValue":
    case "FileDescriptorVariable":
    case "Slice":
    case "Transform":
    case "Unknown":
      return true;
    case "For":
      return !isScriptVariable(node.name.value);
    case "ArithmeticWord":
      return !/^\d+$/.test(node.value);
    case "Assignment":
      return node.index !== undefined;
    case "ParameterExpansion":
      return node.index !== undefined || node.prefix === "!";
    case "Default":
      return node.operator.endsWith("=");
    case "Word":
      return /\$[~=^+]|\$\w+\[/.test(node.text);
    default:
      return false;
  }
}

/** dash ends a command at the `&` of `&>`, and runs the words after it as another command. */
function hasWordsAfterBothStreams({ prefix, name, suffix }: Command): boolean {
  const parts = [...prefix, ...(name ? [name] : []), ...suffix];
  const at = parts.findIndex((part) => part.type === "Redirect" && part.operator.startsWith("&"));
  return at !== -1 && parts.slice(at).some(({ type }) => type === "Word");
}

/** Whether the shell may run commands in this node that the parser has not seen. */
export function hidesCommands(node: SyntaxNode, isPosix: boolean): boolean {
  switch (node.type) {
    case "Script":
      return (node.errors?.length ?? 0) > 0;
    case "CommandExpansion":
    case "ProcessSubstitution":
      return node.script === undefined;
    case "AnsiCQuoted":
      return isPosix && node.text.slice(2, -1).includes("'");
    case "ArithmeticCommand":
    case "TestLogical":
      return isPosix;
    case "Command":
      return isPosix && hasWordsAfterBothStreams(node);
    default:
      return false;
  }
}
