import type { StreamEvent } from "@farhand/core";

/** The source that holds a chat's lease. It may have died since it last renewed it. */
export interface Owner {
  epoch: number;
  /** Whether it is this one. */
  here: boolean;
  /** Where other sources reach it, if they can. */
  address: string | undefined;
}

/** How a source and the others on its store reach each other. */
export interface OtherSources {
  /** This source's own. It goes into the name on each of its leases. */
  address: string;
  /** A chat's events as its owner shows them, live ones included. Throws if it is not reached. */
  follow(id: string, owner: Owner, after: number, signal: AbortSignal): AsyncIterable<StreamEvent>;
}
