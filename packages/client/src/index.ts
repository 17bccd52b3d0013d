export { type ClientOptions, FarhandClient } from "./farhand-client.ts";
export type { Fetch } from "./http.ts";
