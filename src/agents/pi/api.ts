/** The parts of pi's extension API that are used here. */
export interface Pi {
  on(event: string, handler: (event: unknown, context: Context) => unknown): void;
  events: { on(channel: string, handler: (data: unknown) => void): void };
  sendMessage(
    message: { customType: string; content: string; display: boolean },
    options: { deliverAs: "steer" | "followUp"; triggerTurn: boolean },
  ): void;
  registerTool(tool: {
    name: string;
    label: string;
    description: string;
    parameters: unknown;
    execute(callId: string, input: Record<string, unknown>, signal?: AbortSignal): Promise<unknown>;
  }): void;
  /** pi added this after the `agent_settled` event, so a pi that has this method has that event too. */
  registerMcpServer?(name: string, config: unknown): void;
}

export interface Context {
  sessionManager: { getSessionId(): string; getSessionFile(): string | undefined };
  signal?: AbortSignal;
  isIdle(): boolean;
  hasPendingMessages(): boolean;
}
