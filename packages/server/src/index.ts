export { type ApiSource, createApi } from "./api.ts";
