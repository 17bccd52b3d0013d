import { once } from "node:events";
import { createServer } from "node:http";
import { type Logger, messageOf, type RecordStore } from "@farhand/core";
import { abortable } from "@farhand/core/support";
import type { ListenAddress } from "@farhand/transport";
import { failWith } from "../failure.ts";

export interface HealthOption {
  health?: ListenAddress;
}

const storeTimeoutMs = 800;
const storeCheckEveryMs = 500;

/** Answers liveness and readiness probes. They need no token, so an answer is one fixed word. */
export class Health {
  /** Until it is set, the process is still starting. */
  isReady: () => boolean | Promise<boolean> = () => false;

  /** Undefined if `target` is not a probe's. */
  async answer(target = ""): Promise<{ status: number; text: string } | undefined> {
    const [path] = target.split("?");
    if (path !== "/healthz" && path !== "/readyz") return undefined;
    const isWell = path === "/healthz" || (await this.isReady());
    return isWell ? { status: 200, text: "ok\n" } : { status: 503, text: "unavailable\n" };
  }

  /** Opens a port that serves nothing else, if there is an `address`. */
  async listen(address: ListenAddress | undefined): Promise<Disposable | undefined> {
    if (!address) return undefined;
    const { host = "127.0.0.1", port } = address;
    const server = createServer({
      headersTimeout: 5000,
      requestTimeout: 5000,
      connectionsCheckingInterval: 1000,
    });
    server.on("request", ({ url }, response) => {
      void this.answer(url).then(({ status, text } = { status: 404, text: "" }) =>
        response.writeHead(status, { connection: "close" }).end(text),
      );
    });
    await once(server.listen(port, host), "listening").catch(
      failWith("conflict", `--health cannot use ${host}:${port}`),
    );
    return { [Symbol.dispose]: () => server.close().closeAllConnections() };
  }
}

/** Whether the store answers promptly. However many ask, it has one read at a time, and few. */
export function storeProbe(store: RecordStore, logger: Logger): () => Promise<boolean> {
  let verdict: Promise<boolean> | undefined;
  let wasReady = true;
  return () => {
    if (verdict) return verdict;
    const read = store.getRecord("health", "probe");
    const forget = () => setTimeout(() => (verdict = undefined), storeCheckEveryMs).unref();
    read.then(forget, forget);
    return (verdict = abortable(read, AbortSignal.timeout(storeTimeoutMs)).then(
      () => {
        if (!wasReady) logger.info("Ready again: the store answers.");
        return (wasReady = true);
      },
      (error: unknown) => {
        if (wasReady)
          logger.warn("Not ready: the store does not answer.", { error: messageOf(error) });
        return (wasReady = false);
      },
    ));
  };
}
