import { spawnSync } from "node:child_process";

/** Makes this process's terminal pass every byte as it is. Node puts the terminal back when it exits. */
export function makeTerminalRaw(): void {
  process.stdin.setRawMode(true);
  // Node's raw mode still turns LF into CR LF, which misplaces what full-screen programs draw.
  spawnSync("stty", ["-opost"], {
    stdio: ["inherit", "ignore", "ignore"],
    env: { PATH: `/bin:/usr/bin:${process.env.PATH}` },
  });
}
