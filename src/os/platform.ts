/** What the system calls in this folder need to know of the system. */
export interface Platform {
  /** The flag of `posix_spawn` that gives the child a session of its own. */
  newSessionFlag: number;
  /** Whether a terminal that `posix_spawn` opens becomes the new session's own. macOS opens it too early. */
  spawnTakesTerminal: boolean;
  /** The request of `ioctl` that sets a terminal's size. */
  setSizeRequest: number;
  /** The input mode in which Ctrl-S stops a terminal's output. */
  flowControlMode: number;
  /** The offset of the local modes in `struct termios`, and the flag for reading input by the line (ICANON). */
  localModes: { offset: number; byLine: number };
}

export const IS_LINUX = process.platform === "linux";

export const PLATFORM: Platform = IS_LINUX
  ? {
      newSessionFlag: 0x80,
      spawnTakesTerminal: true,
      setSizeRequest: 0x5414,
      flowControlMode: 0x400,
      localModes: { offset: 12, byLine: 0x2 },
    }
  : {
      newSessionFlag: 0x400,
      spawnTakesTerminal: false,
      setSizeRequest: 0x80087467,
      flowControlMode: 0x200,
      localModes: { offset: 24, byLine: 0x100 },
    };
