/** What the log and the summary say of the processes that a worker left running. */
export function describeLeftovers(names: string[]): string {
  return `Ended what it left running: ${names.join(", ")}. With keepChildren: true, a task that succeeds keeps them.`;
}
