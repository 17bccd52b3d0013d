import { abbreviate } from "@farhand/core/support";

const day = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

export function sizeOf(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 2 ** 20 ? `${Math.round(bytes / 1024)} KiB` : `${abbreviate(bytes / 2 ** 20)} MiB`;
}

export function ageOf(at: number, now: number): string {
  const minutes = Math.floor((now - at) / 60_000);
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes}m`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)}h`;
  return day.format(at);
}

/** The start of a text, on one line. */
export const firstWords = (text: string): string => text.slice(0, 300).replaceAll(/\s+/g, " ");
