import { LIMITS } from "../core/limits.js";
import type { Fault } from "./mapping.js";

/** An id is a folder's name and a command's argument, so it must be safe as both. */
export function faultOfTaskId(id: string): Fault | null {
  if (id.trim() === "") return { fault: "is an empty task id", remedy: "Give the task a name." };
  if (/[/\\]/.test(id) || id === "." || id === "..") {
    return {
      fault: "looks like a path, and a task id is the name of a folder",
      remedy: 'Choose an id with no "/" or "\\", other than "." and "..".',
    };
  }
  if (/[\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069]/u.test(id)) {
    return { fault: "holds a control character, which a task id may not", remedy: "Remove that character." };
  }
  if (id.startsWith("-")) {
    return {
      fault: 'starts with "-", so commands would take the id for an option',
      remedy: 'Remove the "-".',
    };
  }
  if (id !== id.trim()) {
    return { fault: "starts or ends with a space, which a task id may not", remedy: "Remove the space." };
  }
  if (Buffer.byteLength(id) > LIMITS.taskIdBytes) {
    return { fault: `is over the limit of ${LIMITS.taskIdBytes} bytes for a task id`, remedy: "Shorten it." };
  }
  return null;
}

export function describeClash(id: string, other: string): string {
  const cause = id.normalize() === other.normalize() ? "how an accent is encoded" : "case";
  return `Task ids ${JSON.stringify(other)} and ${JSON.stringify(id)} differ only by ${cause}, so on some systems they would share a folder.`;
}

/** The id that `typed` stands for. Accents look the same in either encoding, so both are tried. */
export function findId(typed: string, has: (id: string) => boolean): string | undefined {
  return has(typed) ? typed : [typed.normalize("NFC"), typed.normalize("NFD")].find(has);
}
