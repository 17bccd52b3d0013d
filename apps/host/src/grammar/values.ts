import { InvalidArgumentError } from "commander";

/** Parsers for the values of options. */

export function port(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("Expected a port, from 0 to 65535.");
}

export function count(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Expected a whole number, from 1.");
}

export const countUpTo =
  (most: number) =>
  (text: string): number => {
    if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Expected a whole number, from 1 to ${most}.`);
  };

export function gibibytes(text: string): number {
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Expected a number of GiB, such as 20 or 0.5.");
}

export function address(text: string): { host?: string; port: number } {
  const [, host, number] = /^(?:\[?([^\s/]*?)\]?:)?(\d+)$/.exec(text) ?? [];
  if (number === undefined)
    throw new InvalidArgumentError("Expected HOST:PORT, such as 0.0.0.0:7420.");
  return { host: host || undefined, port: port(number) };
}

export const secondsFrom =
  (least: number) =>
  (text: string): number => {
    if (/\d/.test(text) && Number(text) >= least && Number(text) <= 3600) return Number(text);
    throw new InvalidArgumentError(`Expected seconds, from ${least} to 3600.`);
  };
export const seconds = secondsFrom(1);

export function label(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, key, value = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (key === undefined) throw new InvalidArgumentError("Expected KEY=VALUE, such as gpu=a100.");
  return { ...earlier, [key.trim()]: value.trim() };
}

export const repeated = (value: string, earlier: string[] = []) => [...earlier, value];
