import {
  chatOperations,
  type InputOf,
  mergeOperations,
  type Operation,
  type ParamsOf,
  type Parsed,
  projectOperations,
  routeOf,
  sourceOperations,
} from "@farhand/core/api";
import type { Body, Http } from "./http.ts";

export interface CommandOptions {
  /** The same command, sent again with the same key, makes nothing new. */
  idempotencyKey?: string;
}

const operations = {
  ...chatOperations,
  ...mergeOperations,
  ...projectOperations,
  ...sourceOperations,
};
type Operations = typeof chatOperations &
  typeof mergeOperations &
  typeof projectOperations &
  typeof sourceOperations;

/**
 * A method for each operation. It takes the path's parameters, then the upload, then the input, and
 * last a signal, or `CommandOptions` if the operation takes a key.
 */
export type OperationMethods = {
  [Name in keyof Operations]: (
    ...args: Arguments<Operations[Name]>
  ) => Promise<Result<Operations[Name]>>;
};

type Arguments<Op extends Operation> = [
  ...Ids<ParamsOf<Op["route"]>>,
  ...(Op extends { upload: string } ? [upload: Body] : []),
  ...(Op extends { arguments: infer Names } ? Fields<InputOf<Op>, Names> : Whole<InputOf<Op>>),
  ...(Op extends { takesKey: true } ? [options?: CommandOptions] : [signal?: AbortSignal]),
];

type Ids<Names> = Names extends [string, ...infer Rest] ? [id: string, ...Ids<Rest>] : [];

type Whole<Input> = [Input] extends [never]
  ? []
  : {} extends Input
    ? [input?: Input]
    : [input: Input];

type Fields<Input, Names> = Names extends readonly [infer Name extends keyof Input, ...infer Rest]
  ? undefined extends Input[Name]
    ? [value?: Input[Name], ...Fields<Input, Rest>]
    : [value: Input[Name], ...Fields<Input, Rest>]
  : [];

type Result<Op> = Op extends { returns: infer Field }
  ? Output<Op>[Field & keyof Output<Op>]
  : Output<Op>;

type Output<Op> = Op extends { answer: unknown }
  ? Parsed<Op, "answer">
  : Op extends { events: unknown }
    ? AsyncIterable<Parsed<Op, "events">>
    : Op extends { download: string }
      ? { status: number; body: Body }
      : void;

class Methods {
  readonly #http: Http;

  constructor(http: Http) {
    this.#http = http;
  }

  static {
    // They are on the prototype, so that a subclass can override one.
    for (const [name, operation] of Object.entries(operations)) {
      Reflect.set(this.prototype, name, function (this: Methods, ...args: unknown[]) {
        return call(this.#http, operation, args);
      });
    }
  }
}

export const OperationMethods = Methods as unknown as new (http: Http) => OperationMethods;

async function call(http: Http, operation: Operation, args: unknown[]): Promise<unknown> {
  const { query, body, arguments: fields, returns } = operation;
  const next = <T>() => args.shift() as T | undefined;
  const { method, path } = routeOf(operation, () => encodeURIComponent(next<string>() ?? ""));
  const upload = operation.upload ? next<Body>() : undefined;
  const input = fields
    ? Object.fromEntries(fields.map((field) => [field, next()]))
    : ((query ?? body) && next<object>()) || {};
  const key = operation.takesKey && next<CommandOptions>()?.idempotencyKey;
  const init = {
    method,
    headers: {
      ...(key && { "idempotency-key": key }),
      ...(operation.upload && { "content-type": operation.upload }),
    },
    body: body ? JSON.stringify(input) : upload,
    signal: next<AbortSignal>(),
  };

  const target = query ? path + queryOf(input) : path;
  if (operation.events) return eventsOf(await http.batches(target, init), init.signal);
  const output = await (operation.download ? http.request(target, init) : http.json(target, init));
  if (returns) return Reflect.get(output, returns);
  return operation.answer || operation.download ? output : undefined;
}

/** Leaves out false, 0 and "", as it does a value that was not given. */
function queryOf(input: object): string {
  return `?${new URLSearchParams(Object.entries(input).filter(([, value]) => value)).toString()}`;
}

async function* eventsOf<T>(batches: AsyncIterable<T[]>, signal: AbortSignal | undefined) {
  for await (const batch of batches) {
    for (const event of batch) {
      signal?.throwIfAborted();
      yield event;
    }
  }
}
