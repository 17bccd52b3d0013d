import { hostname } from "node:os";
import { type Logger, messageOf } from "@farhand/core";
import { abortable } from "@farhand/core/support";
import { context, diag, DiagLogLevel, metrics, propagation, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { setGlobalErrorHandler, W3CTraceContextPropagator } from "@opentelemetry/core";
import { OTLPMetricExporter as JsonMetrics } from "@opentelemetry/exporter-metrics-otlp-http";
import { OTLPMetricExporter as ProtoMetrics } from "@opentelemetry/exporter-metrics-otlp-proto";
import { OTLPTraceExporter as JsonTraces } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtoTraces } from "@opentelemetry/exporter-trace-otlp-proto";
import {
  defaultResource,
  detectResources,
  envDetector,
  resourceFromAttributes,
} from "@opentelemetry/resources";
import { MeterProvider, PeriodicExportingMetricReader } from "@opentelemetry/sdk-metrics";
import {
  BatchSpanProcessor,
  ParentBasedSampler,
  TraceIdRatioBasedSampler,
  TracerProvider,
} from "@opentelemetry/sdk-trace";
import manifest from "../../package.json" with { type: "json" };
import { readOtelSettings } from "./otel-settings.ts";

/** At exit, a collector that takes longer than this loses what is left. */
const flushMs = 2000;
const quiet = { info() {}, debug() {}, verbose() {} };

/**
 * Registers the SDK, and returns what flushes it. `sdk-node` would do this in a line, but brings
 * gRPC with it, and sends a signal that has no endpoint to a default one.
 */
export function startSdk(role: string, logger: Logger): (() => Promise<unknown>) | undefined {
  const settings = readOtelSettings(process.env, (error) =>
    logger.warn("A telemetry setting is wrong.", { error }),
  );
  if (!settings) return undefined;
  const { traces, measures, sampling, maxQueueSize } = settings;
  const complain = (error: unknown) =>
    logger.warn("Could not export telemetry.", { error: messageOf(error) });
  setGlobalErrorHandler(complain);
  // Only here are these reported: the exporters' own settings, dropped spans, a metric export's timeout.
  const warn = (error: string) => logger.warn("OpenTelemetry has a warning.", { error });
  diag.setLogger({ ...quiet, warn, error: complain }, DiagLogLevel.WARN);
  const resource = defaultResource()
    .merge(
      resourceFromAttributes({
        "service.name": `farhand-${role}`,
        "service.version": manifest.version,
        "service.instance.id": crypto.randomUUID(),
        "host.name": hostname(),
      }),
    )
    .merge(detectResources({ detectors: [envDetector] }));
  const providers: { shutdown(): Promise<void> }[] = [];

  if (traces) {
    const processor = new BatchSpanProcessor({
      exporter: traces === "http/json" ? new JsonTraces() : new ProtoTraces(),
      scheduledDelayMillis: settings.traceDelayMs,
      maxQueueSize,
      maxExportBatchSize: Math.min(maxQueueSize, 512),
    });
    const root = new TraceIdRatioBasedSampler(sampling.share);
    const provider = new TracerProvider({
      resource,
      sampler: sampling.parentBased ? new ParentBasedSampler({ root }) : root,
      spanProcessors: [processor],
    });
    context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
    propagation.setGlobalPropagator(new W3CTraceContextPropagator());
    trace.setGlobalTracerProvider(provider);
    providers.push(provider);
  }

  if (measures) {
    const reader = new PeriodicExportingMetricReader({
      exporter: measures === "http/json" ? new JsonMetrics() : new ProtoMetrics(),
      exportIntervalMillis: settings.metricIntervalMs,
    });
    const provider = new MeterProvider({ resource, readers: [reader] });
    metrics.setGlobalMeterProvider(provider);
    providers.push(provider);
  }
  return async () => {
    const flushed = Promise.all(providers.map((provider) => provider.shutdown().catch(complain)));
    await abortable(flushed, AbortSignal.timeout(flushMs)).catch(() =>
      complain("The collector did not answer in time for the exit."),
    );
  };
}
