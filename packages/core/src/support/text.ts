/** At most `length` code units. A cut shows as "…", and leaves no half of a character. */
export function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  // This also makes a copy, where a slice would keep the whole of a large text in memory.
  return new TextDecoder().decode(new TextEncoder().encode(`${text.slice(0, length - 1)}…`));
}

/** "1 file", "1,200 files". */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** "950", "1.2K", "3M". */
export function abbreviate(count: number): string {
  return count.toLocaleString("en", { notation: "compact", maximumFractionDigits: 1 });
}

/** "1.5 of 41.0 MB", from two counts of bytes. */
export function megabytesOf(done: number, total: number): string {
  return `${(done / 1e6).toFixed(1)} of ${(total / 1e6).toFixed(1)} MB`;
}
