import { ledgerTools } from "./ledger-tools.ts";

/** For `worker --tools`. */
export default ledgerTools("function");
