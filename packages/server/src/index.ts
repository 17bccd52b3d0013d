export type { AllowedSites } from "./allowed-sites.ts";
export type { AgentCatalog, ApiOptions } from "./api-options.ts";
export { createApi, type Handler } from "./api.ts";
export { withPage } from "./page.ts";
export { SourceNetwork, type SourceNetworkOptions } from "./source-network.ts";
export { Tokens } from "./tokens.ts";
