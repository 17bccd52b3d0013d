import type { Socket } from "node:net";
import { bounds } from "../bounds.ts";

/** The connections to one listener that have proved nothing yet, shared out by their origin. */
export class PendingHandshakes {
  /** Oldest first, by both ends' addresses, which a TLS socket shares with its own. */
  readonly #all = new Map<string, { socket: Socket; origin: string; stopTimer: () => void }>();

  /**
   * False if there is no room. Only an origin with more than its share loses a connection to a
   * newcomer: if the oldest always did, a crowd of real workers would never finish a handshake.
   */
  makeRoomFor(socket: Socket): boolean {
    if (this.#all.size < bounds.pendingHandshakes) return true;
    const shares = Map.groupBy(this.#all, ([, { origin }]) => origin);
    const largest = shares.values().reduce((a, b) => (b.length > a.length ? b : a));
    const [oldest] = largest;
    if (!oldest || largest.length <= (shares.get(originOf(socket))?.length ?? 0) + 1) return false;
    this.#all.delete(oldest[0]);
    oldest[1].socket.destroy();
    return true;
  }

  /** `stopTimer` is called at the upgrade, or if the socket closes. */
  add(socket: Socket, stopTimer: () => void): void {
    const ends = endsOf(socket);
    this.#all.set(ends, { socket, origin: originOf(socket), stopTimer });
    socket.on("close", () => {
      stopTimer();
      if (this.#all.get(ends)?.socket === socket) this.#all.delete(ends);
    });
  }

  /** Returns the function that stops counting the connection. */
  upgrade(socket: Socket): () => void {
    const ends = endsOf(socket);
    this.#all.get(ends)?.stopTimer();
    return () => void this.#all.delete(ends);
  }
}

function endsOf({ localAddress, remoteAddress, remotePort }: Socket): string {
  return `${localAddress} ${remoteAddress} ${remotePort}`;
}

/** An IPv4 address, or the network of an IPv6 one, since one machine may have a whole /64. */
function originOf({ remoteAddress = "" }: Socket): string {
  return remoteAddress.includes(".")
    ? remoteAddress
    : remoteAddress.replace(/::.*/, "").split(":", 4).join(":");
}
