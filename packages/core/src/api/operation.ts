import type { z } from "zod";
import type { Scope } from "./api.ts";
import type * as schemas from "./schemas.ts";

/** Only the server calls these. A client uses their types, and whether they are there. */
type LazySchema = (s: typeof schemas) => z.ZodType;

/** One operation of the HTTP API. Routing, validation, OpenAPI and the client's method follow from it. */
export interface Operation {
  /** The method, and the path under `/v1`, in which each `:name` is a parameter. */
  route: `${"GET" | "POST" | "PUT" | "PATCH" | "DELETE"} /${string}`;
  summary: string;
  /** OpenAPI's name for it. Default: its key in the table, which names the client's method. */
  operationId?: string;
  /** The token that it needs. Default: `read` for a GET, and otherwise `full`. */
  scope?: Scope;

  /** Its input is the query or a JSON body, never both. */
  query?: LazySchema;
  body?: LazySchema;
  /** The media type of a body that is a stream of any length: bytes, or for NDJSON lines. */
  upload?: string;
  /** The request headers that mean something here, each with its description. */
  headers?: Record<string, string>;

  /** Its output is one of these three, or else `{}`. This one is a JSON body. */
  answer?: LazySchema;
  /** The data of each server-sent event. */
  events?: LazySchema;
  /** The media type of a body that is passed on as bytes. */
  download?: string;
  /** Those of a success. Default 200. */
  statuses?: readonly (200 | 201 | 203 | 204)[];

  /** Whether it takes an `Idempotency-Key`. Its handler names what it creates with `idempotentId`. */
  takesKey?: boolean;
  /**
   * Set if only the source that owns chat `:id` can serve it, so that other sources pass it on.
   * If the owner gives no answer, a `repeatable` command is sent again, and one that is `once` fails.
   */
  passOn?: Repeat | ((query: Record<string, unknown>) => Repeat);

  /** The input's fields, if the client's method takes them one by one rather than as an object. */
  arguments?: readonly string[];
  /** The output's field, if the client's method returns that alone. */
  returns?: string;
}

type Repeat = "repeatable" | "once";

/** Declares an operation, and keeps its exact types. */
export function operation<
  const Route extends Operation["route"],
  const Spec extends Omit<Operation, "route">,
>(route: Route, spec: Spec & Record<Exclude<keyof Spec, keyof Operation>, never>) {
  return { ...(spec as Spec), route };
}

/** `fill` gives what stands in the path for each parameter, and is called in their order. */
export function routeOf({ route }: Pick<Operation, "route">, fill = (name: string) => `:${name}`) {
  const [method = "", path = ""] = route.split(" ");
  return { method, path: path.replace(/:(\w+)/g, (_, name: string) => fill(name)) };
}

/** The names of a route's parameters, in order. */
export type ParamsOf<Route> = Route extends `${string}:${infer Name}/${infer Rest}`
  ? [Name, ...ParamsOf<Rest>]
  : Route extends `${string}:${infer Name}`
    ? [Name]
    : [];

type SchemaAt<Op, Key extends string> =
  Op extends Record<Key, (s: never) => infer Schema> ? Schema : never;

/** What the schema under `Key` gives once it has parsed a value. `never` if there is no such schema. */
export type Parsed<Op, Key extends keyof Operation> = z.output<SchemaAt<Op, Key>>;

/** What a caller sends. A query's values have the types that they are parsed to. */
export type InputOf<Op> = Op extends { query: unknown }
  ? AsParsed<z.input<SchemaAt<Op, "query">>, Parsed<Op, "query">>
  : z.input<SchemaAt<Op, "body">>;

type AsParsed<Given, Result> = { [Key in keyof Given]: Result[Key & keyof Result] };
