import type { ModelInfo } from "@farhand/core/backend";
import type {
  CopilotClientOptions,
  CopilotSession,
  MessageOptions,
  ResumeSessionConfig,
  SessionConfig,
} from "@github/copilot-sdk";

type Rpc = CopilotSession["rpc"];

/** The part of the SDK's session that Farhand uses. */
export interface SdkSession extends Pick<
  CopilotSession,
  "sessionId" | "transcriptRecovery" | "permissionModeResult" | "abort" | "disconnect"
> {
  send(message: MessageOptions): Promise<string>;
  readonly rpc: {
    tools: Pick<Rpc["tools"], "handlePendingToolCall" | "listPendingRequests"> &
      Partial<Pick<Rpc["tools"], "execute">>;
    tasks: Pick<Rpc["tasks"], "list" | "cancel"> & Partial<Pick<Rpc["tasks"], "waitForPending">>;
    plan: Pick<Rpc["plan"], "read" | "update" | "readSqlTodos">;
    interruptMainTurn?: Rpc["interruptMainTurn"];
    queue?: Pick<Rpc["queue"], "setDrainPaused">;
    instructions?: Pick<Rpc["instructions"], "reload">;
    schedule: Pick<Rpc["schedule"], "list" | "stop">;
    history: Pick<Rpc["history"], "clearContext" | "compact" | "abortManualCompaction">;
    permissions: Pick<Rpc["permissions"], "handlePendingPermissionRequest" | "pendingRequests">;
  };
}

/** A started runtime, which serves many sessions. */
export interface SdkRuntime {
  /** Undefined when there is no process behind it. */
  readonly pid: number | undefined;
  /** Resolves when the runtime has gone, for whatever reason. */
  readonly exited: Promise<void>;
  isSignedIn(): Promise<boolean>;
  version?(): Promise<string>;
  listModels?(gitHubToken?: string): Promise<ModelInfo[]>;
  createSession(config: SessionConfig): Promise<SdkSession>;
  resumeSession(sessionId: string, config: ResumeSessionConfig): Promise<SdkSession>;
  /** Makes the runtime write out what it is holding back of a session's log. */
  save(sessionId: string): Promise<unknown>;
  /** Rejects if the runtime has gone. */
  ping(): Promise<unknown>;
  stop(): Promise<unknown>;
  kill(): void;
}

/** Starts a runtime. Tests pass a scripted one; see `@farhand/harness`. */
export type SdkFactory = (options: CopilotClientOptions) => Promise<SdkRuntime>;
