import type { RunningTurn, Wait } from "../turn/running-turn.ts";

/**
 * What an open chat is doing. `activities.ts` has the work that goes with each phase, and
 * docs/architecture.md draws them.
 */
export type Phase =
  /** It has its lease, and takes up no work until it has been given its settings. */
  | { name: "opening" }
  | { name: "idle" }
  /** A queued or suspended turn waits for its worker, or for a place in its pool. */
  | { name: "seeking"; wait?: Wait }
  /** That turn needs a secret that this source lacks. New settings may bring it. */
  | { name: "blocked"; wait: Wait }
  | TurnPhase
  /** No turn may start until the chat has arrived. */
  | { name: "moving" }
  /** It takes no more requests, and never leaves this phase. */
  | { name: "closing" };

/**
 * A back end has the turn. `stopping`: it has been asked to stop, and has not confirmed that.
 * `lost`: its pool has given its worker up, which may now start no tool.
 */
interface TurnPhase {
  name: "running" | "stopping" | "lost";
  turn: RunningTurn;
  /** The phase after the turn. A move or a close begins while the turn still runs. */
  next: Heading;
}

type Heading = "idle" | "moving" | "closing";

/** `hasWork`: whether the log has a turn that is ready to start, or to go on. */
export type PhaseEvent =
  | { type: "settings-changed" }
  | { type: "step-ended"; hasWork: boolean }
  | { type: "worker-awaited"; wait: Wait }
  | { type: "secret-missing"; wait: Wait }
  | { type: "turn-refused" }
  | { type: "turn-started"; turn: RunningTurn }
  | { type: "stop-asked" }
  | { type: "worker-lost" }
  | { type: "turn-left" }
  | { type: "move-begun" }
  | { type: "move-ended"; hasWork: boolean }
  | { type: "close-asked" };

/** An event that does not concern the phase leaves it as it is. */
export function transition(phase: Phase, event: PhaseEvent): Phase {
  const isWaiting = phase.name === "seeking" || phase.name === "blocked";
  switch (event.type) {
    case "settings-changed":
      return isWaiting || phase.name === "opening" ? { name: "idle" } : phase;
    case "step-ended":
      if (event.hasWork) return phase.name === "idle" ? { name: "seeking" } : phase;
      return isWaiting ? { name: "idle" } : phase;
    case "worker-awaited":
      return phase.name === "seeking" ? { name: "seeking", wait: event.wait } : phase;
    case "secret-missing":
      return phase.name === "seeking" ? { name: "blocked", wait: event.wait } : phase;
    case "turn-refused":
      return phase.name === "seeking" ? { name: "idle" } : phase;
    case "turn-started":
      return { name: "running", turn: event.turn, next: headingOf(phase) };
    case "stop-asked":
      return phase.name === "running" ? { ...phase, name: "stopping" } : phase;
    case "worker-lost":
      return phase.name === "running" ? { ...phase, name: "lost" } : phase;
    case "turn-left":
      return "turn" in phase ? { name: phase.next } : phase;
    case "move-begun":
      return headingOf(phase) === "idle" ? headFor(phase, "moving") : phase;
    case "move-ended":
      if (headingOf(phase) !== "moving") return phase;
      return transition(headFor(phase, "idle"), { ...event, type: "step-ended" });
    case "close-asked":
      return headFor(phase, "closing");
  }
}

/** Whether the chat is moving or closing, or will be once its turn has left. */
export function headingOf(phase: Phase): Heading {
  if ("turn" in phase) return phase.next;
  return phase.name === "moving" || phase.name === "closing" ? phase.name : "idle";
}

function headFor(phase: Phase, next: Heading): Phase {
  return "turn" in phase ? { ...phase, next } : { name: next };
}
