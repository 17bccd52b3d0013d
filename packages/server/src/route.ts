import {
  type Operation,
  type ParamsOf,
  type Parsed,
  routeOf,
  schemas,
  type Scope,
} from "@farhand/core/api";
import type { z } from "zod";
import type { Caller } from "./tokens.ts";

/** A request that has been checked against its operation. */
export interface Call<Op extends Operation = Operation> {
  operation: Pick<Operation, "download">;
  params: Record<ParamsOf<Op["route"]>[number], string>;
  query: Parsed<Op, "query">;
  body: Parsed<Op, "body">;
  upload: Op extends { upload: string } ? AsyncIterable<Uint8Array> : undefined;
  caller: Caller;
  request: Request;
}

/** For a stream, `signal` aborts when the reader leaves or its token is revoked. */
type HandlerOf<Op extends Operation> = Op extends { events: unknown }
  ? (call: Call<Op>, signal: AbortSignal) => Promise<AsyncIterable<Parsed<Op, "events">>>
  : Op extends { download: string }
    ? (call: Call<Op>) => Promise<Response>
    : (call: Call<Op>) => Promise<Op extends { answer: unknown } ? Parsed<Op, "answer"> : unknown>;

/** A call to an operation that is known only at run time. */
export interface AnyCall extends Pick<Call, "operation" | "caller" | "request"> {
  params: Record<string, string>;
  query?: Record<string, unknown>;
  body?: unknown;
  upload?: AsyncIterable<Uint8Array>;
}

/** An operation with its defaults filled in, its schemas built, and its handler. */
export interface Route extends Omit<Operation, "query" | "body" | "answer" | "events"> {
  operationId: string;
  method: string;
  path: string;
  scope: Scope;
  query?: z.ZodType<Record<string, unknown>>;
  body?: z.ZodType;
  answer?: z.ZodType;
  events?: z.ZodType;
  admit?: (call: AnyCall) => unknown;
  handle: (call: AnyCall, signal?: AbortSignal) => Promise<unknown>;
}

/**
 * Pairs each operation of `table` with its handler. An entry of `admit` runs first, on the source
 * that was called, and returns the body for whichever source then serves the call.
 */
export function routesOf<Table extends Record<string, Operation>>(
  table: Table,
  handlers: { [Name in keyof Table]: HandlerOf<Table[Name]> },
  admit: { [Name in keyof Table]?: (call: Call<Table[Name]>) => Parsed<Table[Name], "body"> } = {},
): Record<keyof Table, Route> {
  const routes = Object.entries(table).map(([name, operation]) => {
    const { method, path } = routeOf(operation);
    const route = {
      operationId: name,
      scope: method === "GET" ? "read" : "full",
      ...operation,
      method,
      path,
      query: operation.query?.(schemas),
      body: operation.body?.(schemas),
      answer: operation.answer?.(schemas),
      events: operation.events?.(schemas),
      admit: admit[name],
      handle: handlers[name],
    };
    return [name, route];
  });
  return Object.fromEntries(routes);
}
