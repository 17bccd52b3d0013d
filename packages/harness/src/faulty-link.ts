import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

export interface FaultyLinkOptions {
  /** Where connections are passed on to, as `ws://HOST:PORT`. */
  target: string;
  /** Default: a free one. */
  port?: number;
}

/** A bad network on demand. Faults add up, and apply to open connections as well as new ones. */
export interface FaultyLink extends AsyncDisposable {
  /** Dial this in place of the target. */
  readonly url: string;
  /** Bytes delivered so far: `up` to the target, `down` from it. */
  readonly bytes: { readonly up: number; readonly down: number };
  /** Destroys the current connections, with whatever is in flight. */
  cut(): void;
  /** Cuts, and refuses new connections until `up` or `heal`. */
  down(): void;
  up(): void;
  /** Connections stay open but nothing passes, not even a hang-up, until `heal`. */
  blackHole(): void;
  delay(roundTripMs: number): void;
  /** Limits each direction of each connection. */
  throttle(bytesPerSecond: number): void;
  /** Ends every fault. What was held back is then delivered, as TCP would. */
  heal(): void;
  /** Shows each chunk just before delivery; a `cut` from `listener` loses it. Returns the undo. */
  tap(listener: Tap): () => void;
  close(): Promise<void>;
}

type Direction = "up" | "down";
type Tap = (chunk: Uint8Array, direction: Direction) => void;

const healthy = { refusing: false, blackHole: false, oneWayMs: 0, bytesPerSecond: Infinity };
type Faults = typeof healthy;

/** What one direction holds before it stops reading, which pushes back on the sender. */
const bufferBytes = 4 * 1024 * 1024;
/** A throttled lane releases this much time's worth of bytes at once. */
const paceMs = 10;

/** Starts a TCP proxy on loopback. It never reorders or alters bytes. */
export async function startFaultyLink(options: FaultyLinkOptions): Promise<FaultyLink> {
  const target = new URL(options.target);
  const host = target.hostname.replace(/^\[(.*)\]$/, "$1");
  const port = Number(target.port || 80);
  const faults = { ...healthy };
  const bytes = { up: 0, down: 0 };
  const lanes = new Set<ReturnType<typeof openLane>>();
  const taps = new Set<Tap>();

  function addLane(from: Socket, to: Socket, direction: Direction): void {
    const lane = openLane(from, to, faults, (chunk) => {
      for (const tap of taps) tap(chunk, direction);
      if (!to.destroyed) bytes[direction] += chunk.length;
    });
    lanes.add(lane);
    to.on("close", () => lanes.delete(lane));
  }

  const socketOptions = { noDelay: true, allowHalfOpen: true };
  const server = createServer(socketOptions, (near) => {
    if (faults.refusing) return void near.on("error", () => {}).resetAndDestroy();
    const far = connect({ ...socketOptions, host, port });
    addLane(near, far, "up");
    addLane(far, near, "down");
  });
  await once(server.listen(options.port ?? 0, "127.0.0.1"), "listening");

  function set(change: Partial<Faults>): void {
    Object.assign(faults, change);
    for (const lane of lanes) lane.flush();
  }
  function cut(): void {
    for (const { from, to } of lanes) {
      from.destroy();
      to.destroy();
    }
  }
  async function close(): Promise<void> {
    cut();
    await new Promise((resolve) => server.close(resolve));
  }

  const path = target.pathname === "/" ? "" : target.pathname;
  return {
    url: `ws://127.0.0.1:${(server.address() as AddressInfo).port}${path}`,
    bytes,
    cut,
    down() {
      set({ refusing: true });
      cut();
    },
    up: () => set({ refusing: false }),
    blackHole: () => set({ blackHole: true }),
    delay: (roundTripMs) => set({ oneWayMs: roundTripMs / 2 }),
    throttle: (bytesPerSecond) => set({ bytesPerSecond }),
    heal: () => set(healthy),
    tap(listener) {
      taps.add(listener);
      return () => void taps.delete(listener);
    },
    close,
    [Symbol.asyncDispose]: close,
  };
}

/** One direction of one connection. Hang-ups queue behind the data, and suffer the same faults. */
function openLane(from: Socket, to: Socket, faults: Faults, onDeliver: (chunk: Buffer) => void) {
  const queue: { arrivedAt: number; content: Buffer | "end" | "close" }[] = [];
  let queuedBytes = 0;
  let last = { sentAt: 0, bytes: 0 };
  let timer: NodeJS.Timeout | undefined;
  from.on("data", enqueue);
  from.on("end", () => enqueue("end"));
  from.on("close", () => enqueue("close"));
  from.on("error", () => {}); // `close` follows.
  to.on("drain", flush).on("close", flush);

  /** Delivers what is due, and sets a timer for what is not. */
  function flush(): void {
    clearTimeout(timer);
    if (to.destroyed) queue.length = queuedBytes = 0;
    for (let head = queue[0]; head; head = queue[0]) {
      const { blackHole, oneWayMs, bytesPerSecond } = faults;
      if (blackHole || bytesPerSecond <= 0 || to.writableNeedDrain) break;
      const now = performance.now();
      const freeAt = last.sentAt + (1000 * last.bytes) / bytesPerSecond;
      const waitMs = Math.max(head.arrivedAt + oneWayMs, freeAt) - now;
      if (waitMs > 0) {
        timer = setTimeout(flush, waitMs);
        break;
      }

      const { content } = head;
      if (typeof content === "string") {
        queue.shift();
        if (content === "end") to.end();
        else to.destroySoon();
        continue;
      }
      const chunk = content.subarray(0, Math.ceil((bytesPerSecond * paceMs) / 1000));
      if (chunk.length < content.length) head.content = content.subarray(chunk.length);
      else queue.shift();
      queuedBytes -= chunk.length;
      last = { sentAt: now, bytes: chunk.length };
      onDeliver(chunk);
      if (to.destroyed) return;
      to.write(chunk);
    }
    if (queuedBytes > bufferBytes) from.pause();
    else from.resume();
  }

  function enqueue(content: Buffer | "end" | "close"): void {
    queue.push({ arrivedAt: performance.now(), content });
    if (typeof content !== "string") queuedBytes += content.length;
    flush();
  }
  return { from, to, flush };
}
