import { z } from "zod";

const word = <const T extends string>(...words: T[]) =>
  z
    .string()
    .trim()
    .toLowerCase()
    .pipe(z.enum(words, `must be one of ${words.join(", ")}`));

/** A longer timer would fire at once. */
const amount = z.coerce
  .number("must be a whole number from 1 to 2147483647, with no unit")
  .int()
  .min(1)
  .max(2 ** 31 - 1);
const ratio = z.coerce.number("must be a number from 0 to 1").min(0).max(1);
const endpoint = z
  .string()
  .refine(
    (text) => /^https?:\/\/[^ ]+$/i.test(text) && URL.canParse(text),
    "must be an http:// or https:// URL, with no space",
  );
const protocol = word("http/protobuf", "http/json");
const exporters = z.string().regex(/\botlp\b|^none$/i, "must be otlp or none");
const samplers = ["always_on", "always_off", "traceidratio"];
const sampler = word(...samplers, ...samplers.map((name) => `parentbased_${name}`));

/** The SDK drops a wrong pair in silence, and Node quotes a wrong header's name, key and all. */
const pairs = (pair: RegExp) =>
  z
    .string()
    .refine(
      (text) =>
        !/%(?![\da-f]{2})/i.test(text) &&
        text.split(",").every((entry) => !entry.trim() || pair.test(entry.trim())),
      "must be name=value pairs with commas between them, and percent-encoded",
    );
const headers = pairs(/^[\w.-]+\s*=./);
const attributes = pairs(/^[^=]+=[^=]*$/);

/**
 * Undefined if the SDK is turned off. A wrong setting never stops the command: `onWrong` is told its
 * name, and never its value.
 */
export function readOtelSettings(env: NodeJS.ProcessEnv, onWrong: (why: string) => void) {
  const reported = new Set<string>();
  const given = (name: string) => (env[name]?.trim() ? env[name] : undefined);

  /** Undefined if it is not set, and null if it is wrong. */
  function read<T>(name: string, schema: z.ZodType<T>): T | null | undefined {
    const { data, error } = schema.optional().safeParse(given(name));
    if (!error) return data;
    if (!reported.has(name)) onWrong(`${name} ${error.issues[0]?.message}.`);
    reported.add(name);
    return null;
  }

  /** Undefined for a signal that is not to be exported. With no usable endpoint, an exporter takes its default. */
  function encodingOf(signal: "TRACES" | "METRICS") {
    const names = (suffix: string) =>
      [`OTEL_EXPORTER_OTLP_${signal}_${suffix}`, `OTEL_EXPORTER_OTLP_${suffix}`] as const;
    const first = <T>(suffix: string, schema: z.ZodType<T>) => {
      const [own, shared] = names(suffix);
      return read(given(own) ? own : shared, schema);
    };
    const chosen = read(`OTEL_${signal}_EXPORTER`, exporters);
    if (chosen === null || chosen?.toLowerCase() === "none" || !first("ENDPOINT", endpoint))
      return undefined;
    if (names("HEADERS").some((name) => read(name, headers) === null)) return undefined;
    const encoding = first("PROTOCOL", protocol);
    return encoding === null ? undefined : (encoding ?? "http/protobuf");
  }

  function sampling() {
    const name = read("OTEL_TRACES_SAMPLER", sampler) ?? "parentbased_always_on";
    const share = name.endsWith("traceidratio")
      ? (read("OTEL_TRACES_SAMPLER_ARG", ratio) ?? 1)
      : Number(name.endsWith("always_on"));
    return { parentBased: name.startsWith("parentbased_"), share };
  }

  if (read("OTEL_SDK_DISABLED", word("true", "false")) === "true") return undefined;
  read("OTEL_RESOURCE_ATTRIBUTES", attributes);
  return {
    traces: encodingOf("TRACES"),
    measures: encodingOf("METRICS"),
    sampling: sampling(),
    traceDelayMs: read("OTEL_BSP_SCHEDULE_DELAY", amount) ?? 5000,
    maxQueueSize: read("OTEL_BSP_MAX_QUEUE_SIZE", amount) ?? 2048,
    metricIntervalMs: read("OTEL_METRIC_EXPORT_INTERVAL", amount) ?? 60_000,
  };
}
