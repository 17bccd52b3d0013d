export { type ClientOptions, FarhandClient } from "./farhand-client.ts";
