import { describeStore } from "@farhand/harness/conformance";
import { everyStore } from "./support/stores.ts";

for (const { name, open } of everyStore()) describeStore(name, open);
