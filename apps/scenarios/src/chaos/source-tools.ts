import { ledgerTools } from "./ledger-tools.ts";

/** For `serve --tools`. */
export default ledgerTools("source");
