/** One line of `paneward doctor`. Only `fail` means that runs will not work as they should. */
export interface Check {
  name: string;
  status: "ok" | "absent" | "warn" | "fail";
  detail: string;
  remedy: string | null;
}

export const CHECK_DEADLINE_MS = 15_000;

export function check(
  name: string,
  status: Check["status"],
  detail: string,
  remedy: string | null = null,
): Check {
  return { name, status, detail, remedy };
}
