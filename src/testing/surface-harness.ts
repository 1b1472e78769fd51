import type { CallOptions, Pane, PaneRequest, SurfaceProvider } from "../surface/provider.js";
import { type ProbeView, ProbeViews } from "./probe-views.js";

type Done = void | Promise<void>;

/** How the contract suite drives a multiplexer behind its provider's back. Optional methods add cases. */
export interface SurfaceHarness<Server> {
  /** Starts a private server. Each case has its own. */
  start(): Server | Promise<Server>;
  /** A new instance of the provider, for that server. */
  createProvider(server: Server): SurfaceProvider;
  /** Closes a pane as a person would. */
  closePane(server: Server, pane: Pane): Done;
  /** Sends the server SIGKILL, and waits for its end. */
  kill(server: Server): Done;
  /** Cleans up, whatever state the server is in. */
  destroy(server: Server): Done;
  /** Asks the server to stop in good order. */
  stop?(server: Server): Done;
  /** After `kill`, starts a server at the same address. */
  restart?(server: Server): Done;
  /** Makes the server hang, as SIGSTOP does. */
  freeze?(server: Server): Done;
  /** The id of the pane that a person's keys would go to. */
  focusedPane?(server: Server): string | Promise<string>;
}

export interface OpenedPane {
  /** The pane after a round trip through JSON, as it would come from the journal. */
  pane: Pane;
  view: ProbeView;
}

/** Far longer than the controller's deadlines, so that a busy machine fails no case. */
export function patiently(): CallOptions {
  return { signal: AbortSignal.timeout(30_000) };
}

/** One case's server, providers and views. */
export class Trial<Server> {
  private readonly views = new ProbeViews();
  private readonly providers: SurfaceProvider[] = [];
  private first: SurfaceProvider | undefined;

  constructor(
    private readonly harness: SurfaceHarness<Server>,
    readonly server: Server,
  ) {}

  get provider(): SurfaceProvider {
    this.first ??= this.anotherProvider();
    return this.first;
  }

  anotherProvider(): SurfaceProvider {
    const provider = this.harness.createProvider(this.server);
    this.providers.push(provider);
    return provider;
  }

  request(extraWords: string[] = []): { request: PaneRequest; started(): Promise<ProbeView> } {
    const { argv, started } = this.views.prepare(extraWords);
    const label = { task: "build", status: "running", activity: "working" } as const;
    return { request: { runId: "r1", argv, label, layout: "tiled" }, started };
  }

  async open(
    options: Partial<Omit<PaneRequest, "argv">> & { provider?: SurfaceProvider; extraWords?: string[] } = {},
  ): Promise<OpenedPane> {
    const { provider = this.provider, extraWords, ...changes } = options;
    const { request, started } = this.request(extraWords);
    const pane = await provider.open({ ...request, ...changes }, patiently());
    return { pane: JSON.parse(JSON.stringify(pane)) as Pane, view: await started() };
  }

  async finish(): Promise<void> {
    try {
      for (const provider of this.providers) provider.dispose?.();
    } finally {
      this.views.dispose();
      await this.harness.destroy(this.server);
    }
  }
}
