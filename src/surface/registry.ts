import { herdr } from "./herdr/kind.js";
import type { SurfaceDriver, SurfaceKind } from "./kind.js";
import { tmux } from "./tmux/kind.js";
import { zellij } from "./zellij/kind.js";

const KINDS = [tmux, herdr, zellij] as const;

/** The drivers are listed apart from the kinds, so that a program which never uses a driver is bundled without any. */
export const DRIVERS: Record<SurfaceName, () => Promise<{ driver: SurfaceDriver }>> = {
  tmux: () => import("./tmux/driver.js"),
  herdr: () => import("./herdr/driver.js"),
  zellij: () => import("./zellij/driver.js"),
};

export type SurfaceName = (typeof KINDS)[number]["name"];
export type SurfaceChoice = "auto" | SurfaceName | "headless";

export const SURFACES: readonly SurfaceKind<SurfaceName>[] = KINDS;
export const SURFACE_CHOICES: readonly SurfaceChoice[] = [
  "auto",
  ...KINDS.map(({ name }) => name),
  "headless",
];

export function surfaceNamed(name: string | null): SurfaceKind<SurfaceName> | undefined {
  return SURFACES.find((kind) => kind.name === name);
}
