import type { MergedTask } from "../../api/merge.js";

export function describeMerged({ taskId, into, commit, squashed, moved }: MergedTask): string {
  if (!moved) return `${into} has all the work of ${taskId} already.`;
  return `Landed ${taskId} on ${into}${squashed ? ", squashed," : ""} as ${commit.slice(0, 12)}.`;
}
