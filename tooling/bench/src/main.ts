import { cpus, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { speed } from "./speed.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: "string", default: "7" },
    rtt: { type: "string", default: "50,0,150" },
    only: { type: "string", default: "" },
    help: { type: "boolean" },
  },
});
const only = new RegExp(values.only, "i");
await speed({ rounds: Number(values.rounds), roundTrips: values.rtt.split(",").map(Number), only });
