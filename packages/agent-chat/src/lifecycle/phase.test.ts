import { expect, test } from "vitest";
import { headingOf, transition } from "./phase.ts";

const turn = { id: "a turn" };
const wait = { reason: "worker", detail: "It is offline." };
const events = [
  { type: "settings-changed" },
  { type: "step-ended", hasWork: true },
  { type: "step-ended", hasWork: false },
  { type: "worker-awaited", wait },
  { type: "secret-missing", wait },
  { type: "turn-refused" },
  { type: "turn-started", turn },
  { type: "stop-asked" },
  { type: "worker-lost" },
  { type: "turn-left" },
  { type: "move-begun" },
  { type: "move-ended", hasWork: true },
  { type: "move-ended", hasWork: false },
  { type: "close-asked" },
];

/** Every transition from every phase that a chat can get into. */
const phases = new Map([["", { name: "opening" }]]);
const edges = [];
for (const from of phases.values()) {
  for (const event of events) {
    const to = transition(from, event);
    edges.push({ from, event, to });
    if (!phases.has(JSON.stringify(to))) phases.set(JSON.stringify(to), to);
  }
}
const eventsOf = (matches) => [...new Set(edges.filter(matches).map(({ event }) => event.type))];

test("every phase can be reached", () => {
  const names = "opening idle seeking blocked running stopping lost moving closing".split(" ");
  expect(new Set([...phases.values()].map(({ name }) => name))).toEqual(new Set(names));
});

test("a chat that has begun to close never stops closing", () => {
  const reopens = ({ from, to }) => headingOf(from) === "closing" && headingOf(to) !== "closing";
  expect(eventsOf(reopens)).toEqual([]);
});

test("a move lasts until it ends or the chat closes, whatever its turn does", () => {
  const ends = ({ from, to }) => headingOf(from) === "moving" && headingOf(to) !== "moving";
  expect(eventsOf(ends)).toEqual(["move-ended", "close-asked"]);
});

test("a running turn is dropped only when it has left", () => {
  expect(eventsOf(({ from, to }) => from.turn && !to.turn)).toEqual(["turn-left"]);
});

test("a worker is lost for one turn only", () => {
  const after = [
    { type: "turn-started", turn },
    { type: "worker-lost" },
    { type: "turn-left" },
    { type: "turn-started", turn },
  ].reduce(transition, { name: "idle" });
  expect(after.name).toBe("running");
});

test("no step leaves a chat idle with work to do", () => {
  const idles = ({ from, event, to }) =>
    event.hasWork && to.name === "idle" && (event.type === "step-ended" || from.name !== "idle");
  expect(eventsOf(idles)).toEqual([]);
});
