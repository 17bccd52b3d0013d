import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  BatchQueue,
  type ChatClient,
  type ChatSession,
  type Clock,
  parseAgentDefinition,
} from "@farhand/core";
import type { Batch, Command, OpenRequest } from "@farhand/core/backend";
import { createMemoryPair } from "@farhand/transport";
import { ChatClientListener, ChatClientOverTransport, type ListenerOptions } from "../src/index.ts";

/** Every pause lasts one turn of the event loop. */
const hastyClock: Clock = {
  now: () => 0,
  after(_, callback) {
    const immediate = setImmediate(callback);
    return () => clearImmediate(immediate);
  },
};

/** Records what it is sent and what it yields. It has no defence against a repeated command. */
class RecordingSession implements ChatSession {
  readonly request: OpenRequest;
  readonly output: BatchQueue;
  readonly commands: Command[] = [];
  readonly yielded: Batch[] = [];
  acked = 0;
  closed = false;
  onCommand?: (command: Command) => unknown;

  constructor(request: OpenRequest) {
    this.request = request;
    this.output = new BatchQueue(request.cursor, hastyClock);
  }

  send(command: Command): void {
    this.commands.push(command);
    this.onCommand?.(command);
  }

  ack({ n }: Batch["cursor"]): void {
    this.acked = n;
  }

  async close(): Promise<void> {
    this.closed = true;
    this.output.end();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Batch> {
    for await (const batch of this.output) {
      this.yielded.push(batch);
      yield batch;
    }
  }
}

type Script = (command: Command, session: RecordingSession) => unknown;

const endAtOnce: Script = ({ turnId }, { output }) =>
  output.push({ type: "turn.ended", turnId, status: "completed" });

export function prompt(turnId: string): Command {
  return { type: "prompt", id: turnId, turnId, text: "Go.", approve: "none", notes: [] };
}

export function requestFor(boot: string, { key = "chat", epoch = 1, placement = 1, n = 0 } = {}) {
  const definition = parseAgentDefinition({ kind: "prompt", name: "agent", model: { id: "m" } });
  return {
    chatId: key,
    key,
    epoch,
    cursor: { placement, boot, n },
    setup: { definition, sourceTools: [], cwd: null },
    stored: { sessionId: null, filesAt: null, hasHistory: false },
  };
}

/** Both ends of the chat channel, over a link in memory that comes back as soon as it is cut. */
export async function connect(script = endAtOnce, options: Partial<ListenerOptions> = {}) {
  const owned = new AsyncDisposableStack();
  const sessions: RecordingSession[] = [];
  const forgotten: [string, number][] = [];
  const backend: ChatClient = {
    info: async () => ({ boot: "back end", reattach: false }),
    open(request) {
      const session = new RecordingSession(request);
      session.onCommand = (command) => script(command, session);
      sessions.push(session);
      return session;
    },
    held: async () => sessions.map(({ request }) => ({ key: request.key })),
    forget: async (key, placement) => void forgotten.push([key, placement]),
  };

  /** The listener's timers, which fire only when a test calls them. */
  const timers = new Set<{ ms: number; fire: () => void }>();
  const clock: Clock = {
    now: () => 0,
    after(ms, fire) {
      const timer = { ms, fire };
      timers.add(timer);
      return () => void timers.delete(timer);
    },
  };

  const { path: directory } = owned.use(await mkdtempDisposable(join(tmpdir(), "farhand-")));
  const backends = { "github-copilot": backend };
  const listener = owned.use(new ChatClientListener({ backends, directory, clock, ...options }));
  const pair = owned.use(createMemoryPair(listener.services, { timings: { retryFirstMs: 1 } }));
  const client = new ChatClientOverTransport(pair.peer, { clock: hastyClock });
  const { boot } = await client.info();

  function open(place?: Parameters<typeof requestFor>[1], rest?: Partial<OpenRequest>) {
    const readFiles = async function* () {};
    const session = owned.use(client.open({ ...requestFor(boot, place), readFiles, ...rest }));
    const batches = session[Symbol.asyncIterator]();
    /** The next batch from the worker, past any news of the link. Undefined at the end. */
    async function next(): Promise<Batch | undefined> {
      const { done, value } = await batches.next();
      if (done) return undefined;
      return ["turn.waiting", "turn.resumed"].includes(value.events[0]?.type ?? "")
        ? next()
        : value;
    }
    function run(turnId: string) {
      session.send(prompt(turnId));
      return next();
    }
    return { session, batches, next, run };
  }

  const parts = { boot, client, listener, pair, sessions, forgotten, timers, open };
  return { ...parts, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}
