import { spawnSync } from "node:child_process";
import { cpus, totalmem } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { printHead } from "./report.ts";
import { Stage } from "./stage.ts";

/** Loaded late, since this process is the source whose memory some of them measure. */
const scale = {
  many: async () => (await import("./scale.ts")).manyChats,
  memory: async () => (await import("./scale.ts")).memory,
  churn: async () => (await import("./scale.ts")).churn,
  long: async () => (await import("./scale.ts")).longChat,
  paging: async () => (await import("./paging.ts")).paging,
  move: async () => (await import("./scale.ts")).moving,
  neighbours: async () => (await import("./scale.ts")).neighbours,
  checkpoints: async () => (await import("./checkpoints.ts")).checkpoints,
  fleet: async () => (await import("./fleet.ts")).fleet,
  hub: async () => (await import("./hub.ts")).hub,
  api: async () => (await import("./api.ts")).api,
  telemetry: async () => (await import("./telemetry.ts")).telemetry,
  acp: async () => (await import("./acp.ts")).acp,
  "copilot-api": async () => (await import("./copilot-api.ts")).copilotApi,
  cli: async () => (await import("./command-line.ts")).commandLine,
  terminal: async () => (await import("./terminal-chat.ts")).terminalChat,
  limits: async () => (await import("./limits/index.ts")).limits,
  page: async () => (await import("./page.ts")).page,
  features: async () => (await import("./features/table.ts")).features,
};
const all = ["speed", ...Object.keys(scale), "projects"];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: "string", default: "5" },
    rtt: { type: "string", default: "50,0,150" },
    only: { type: "string", default: "" },
    repository: { type: "string", multiple: true },
    help: { type: "boolean" },
    "one-part": { type: "boolean" },
  },
});
const parts = positionals.length > 0 ? positionals : values.repository ? ["projects"] : all;
const repositories = (values.repository ?? [resolve(import.meta.dirname, "../../..")]).map((path) =>
  resolve(path),
);
const rounds = Number(values.rounds);

// Even if the reader has left, finish, so that every process is stopped.
process.stdout.on("error", () => {});

if (values.help || !parts.every((part) => all.includes(part)) || !(rounds >= 1)) {
  process.stdout
    .write(`./dev bench [PART]... [--rounds N] [--rtt MS,MS] [--only PATTERN] [--repository DIR]...

Parts: ${all.join(", ")}.

  --rounds N        for speed and projects: each figure is the median of N (default 5)
  --rtt MS,MS       for speed: the round trips (default 50,0,150)
  --only PATTERN    for speed and features: the rows to run
  --repository DIR  for projects, which it runs if no part is named: a git repository to send
                    (default: this one). It is cloned, and not changed.

It prints Markdown, and exits with 1 if a target is missed.
`);
  process.exitCode = values.help ? 0 : 2;
} else if (values["one-part"]) {
  await using stage = await Stage.start();
  if (parts[0] === "projects") {
    const { projects } = await import("./projects/index.ts");
    await projects(stage, { repository: repositories[0] ?? "", rounds });
  } else {
    const part = await scale[parts[0] as keyof typeof scale]();
    await part(stage, new RegExp(values.only, "i"));
  }
} else {
  const memory = Math.round(totalmem() / 2 ** 30);
  process.stdout.write(
    `${cpus().length} cores of ${cpus()[0]?.model}, ${memory} GiB, ${process.platform}, Node ${process.versions.node}\n`,
  );
  if (parts.includes("speed")) {
    const { speed } = await import("./speed.ts");
    await speed({
      rounds,
      roundTrips: values.rtt.split(",").map(Number),
      only: new RegExp(values.only, "i"),
    });
  }
  const rest = parts.filter((part) => part in scale);
  if (rest.length > 0) printHead("Scale", "", "Measured", "Result");
  for (const part of rest) runApart(part, "--only", values.only);
  for (const repository of parts.includes("projects") ? repositories : [])
    runApart("projects", "--rounds", values.rounds, "--repository", repository);
}

/** In a process of its own, so that no part's memory counts against the next. */
function runApart(...args: string[]): void {
  const words = [import.meta.filename, "--one-part", ...args];
  if (spawnSync(process.execPath, words, { stdio: "inherit" }).status !== 0) process.exitCode = 1;
}
