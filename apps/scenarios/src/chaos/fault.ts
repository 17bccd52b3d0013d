import type { Machine } from "../support/cluster.ts";
import type { Phase } from "./activity.ts";
import type { Random } from "./random.ts";
import type { Rig } from "./rig.ts";
import type { Traffic } from "./traffic.ts";
import type { WatchedChat } from "./watched-chat.ts";

/** Where a fault lands: on a chat with a turn in flight, and on that chat's worker. */
export interface Target {
  rig: Rig;
  traffic: Traffic;
  chat: WatchedChat;
  machine: Machine;
  /** Another worker. */
  other: Machine;
  /** Unique to this attempt, for the ids of any prompts that it sends. */
  name: string;
  /** The same numbers for the same seed and place in the schedule. */
  random: Random;
}

export interface Fault {
  kind: string;
  /** How many of a thousand faults are of this kind. Slow ones are rare. */
  weight: number;
  /** Faults overlap, unless they claim the same thing. `source` takes in the store. */
  claims: ("source" | "worker" | "link")[];
  /** What it is worth waiting for: the phases in which this fault has most to break. */
  aimsAt?: readonly [Phase, ...Phase[]];
  /** The chats that it can land on. Default: all. */
  landsOn?: (chat: WatchedChat) => boolean;
  /** Resolves once what it broke is mended. `missed` means that it did not land, and is tried again. */
  inject(target: Target): Promise<"missed" | void>;
}
