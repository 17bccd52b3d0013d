import { FarhandError } from "@farhand/core";
import { SourceEndpoint } from "@farhand/transport";
import type { StoreOption } from "../connect.ts";
import { lockWorkers } from "../own-source.ts";
import { checkStoreExists, openStore } from "../stores.ts";
import { say } from "../terminal/output.ts";

export async function forgetWorkers({ store, yes }: StoreOption & { yes?: boolean }) {
  if (!yes) {
    throw new FarhandError(
      "invalid_input",
      "Every worker would have to join again. Stop every source of this store, then add --yes.",
    );
  }
  checkStoreExists(store);
  using _ = lockWorkers(store, "A source is running on this store. Stop it first.");
  await using records = await openStore(store);
  await using endpoint = new SourceEndpoint({ records });
  await endpoint.forgetAll();
  say("Every worker and pool code is forgotten. The next source's secret becomes the store's.");
}
