import { closeSync, constants, openSync } from "node:fs";
import { checked, libc, systemError } from "./libc.js";
import { PLATFORM } from "./platform.js";

const { O_RDWR, O_NOCTTY, O_NONBLOCK } = constants;
/** BRKINT, IXANY, IMAXBEL and IUTF8, which have the same values on Linux and macOS. */
const USUAL_INPUT_MODES = 0x2 | 0x800 | 0x2000 | 0x4000;
const ECHO = 0x8;
/** Enough room for any system's `struct termios`, which starts with the input modes. */
const TERMIOS_BYTES = 256;

const grantpt = libc<[number]>("int grantpt(int fd)");
const unlockpt = libc<[number]>("int unlockpt(int fd)");
const ptsname = libc<[number], string | null>("const char *ptsname(int fd)");
const tcgetattr = libc<[number, Buffer]>("int tcgetattr(int fd, void *termios)");
const tcsetattr = libc<[number, number, Buffer]>("int tcsetattr(int fd, int when, void *termios)");
const tcgetpgrp = libc<[number]>("int tcgetpgrp(int fd)");
const ioctl = libc<[number, number, "void *", Uint16Array]>("int ioctl(int fd, unsigned long request, ...)");

export interface Size {
  cols: number;
  rows: number;
}

/** The two ends of a pseudo-terminal. A program is given the slave, which also has a path. */
export interface TerminalEnds {
  masterFd: number;
  slaveFd: number;
  path: string;
}

export function resizeTerminal(masterFd: number, { cols, rows }: Size): void {
  ioctl(masterFd, PLATFORM.setSizeRequest, "void *", Uint16Array.of(rows, cols, 0, 0));
}

export function hasFlowControl(fd: number): boolean {
  const termios = Buffer.alloc(TERMIOS_BYTES);
  return tcgetattr(fd, termios) === 0 && (termios.readUInt32LE() & PLATFORM.flowControlMode) !== 0;
}

/** Whether the terminal is reading a line without showing it, as for a password. */
export function hidesTyping(fd: number): boolean {
  const termios = Buffer.alloc(TERMIOS_BYTES);
  const { offset, byLine } = PLATFORM.localModes;
  return tcgetattr(fd, termios) === 0 && (termios.readUInt32LE(offset) & (byLine | ECHO)) === byLine;
}

/** The process group that gets the terminal's keys. Zero or less if there is none. */
export function foregroundGroupOf(masterFd: number): number {
  return tcgetpgrp(masterFd);
}

export function openTerminal(size: Size): TerminalEnds {
  const masterFd = openSync("/dev/ptmx", O_RDWR | O_NOCTTY | O_NONBLOCK);
  try {
    checked("grantpt", grantpt(masterFd));
    checked("unlockpt", unlockpt(masterFd));
    const path = ptsname(masterFd);
    if (path === null) throw systemError("ptsname");
    const slaveFd = openSync(path, O_RDWR | O_NOCTTY);
    const termios = Buffer.alloc(TERMIOS_BYTES);
    tcgetattr(slaveFd, termios);
    termios.writeUInt32LE(termios.readUInt32LE() | USUAL_INPUT_MODES);
    tcsetattr(slaveFd, 0, termios);
    resizeTerminal(masterFd, size);
    return { masterFd, slaveFd, path };
  } catch (error) {
    closeSync(masterFd);
    throw error;
  }
}
