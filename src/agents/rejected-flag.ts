const REJECTION =
  /^.*\b(?:unknown (?:option|argument|flag|configuration field|feature flag)|unexpected argument|unrecognized (?:option|argument|subcommand)|option '.*' argument '.*' is invalid|invalid value '.*' for '-).*$/im;

/** The error for an agent that exited over its command line, or null when `output` shows nothing of the kind. */
export function rejectedFlag(agent: { title: string; versionsTried: string }, output: string): string | null {
  const line = REJECTION.exec(output)?.[0].trim();
  if (line === undefined) return null;
  return (
    `This version of ${agent.title} rejected a flag (${line}). paneward was tried with ${agent.title} ` +
    `${agent.versionsTried}: install that, or correct the flag if it comes from \`args\` in the team file.`
  );
}
