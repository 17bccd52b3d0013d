import { FarhandError, type Fault } from "../support/error.ts";

/** How many faults one error reports. */
export const maxFaults = 20;

/** A key as an error may show it. An odd one is cut short: `{apiKey:sk-…}` puts a secret in a key. */
function shown(key: string): string {
  const plain = /^[\p{L}\d_$@/.-]{1,40}$/u.test(key) && !/(\d\D*){5}/.test(key);
  return plain ? key : `${/^\p{L}{0,16}/u.exec(key)?.[0]}…`;
}

/** Such as `tools[0].kind: what is wrong.` */
export function describeFault({ path, message }: Fault): string {
  const field = path
    .map((key) => (typeof key === "number" ? `[${key}]` : `.${shown(String(key))}`))
    .join("")
    .replace(/^\./, "");
  return field ? `${field}: ${message}` : message;
}

export function notValid(what: string, found: Fault[]): FarhandError {
  const faults = found.slice(0, maxFaults);
  const message = `${what} is not valid. ${faults.map(describeFault).join(" ")}`;
  return new FarhandError("invalid_input", message, { faults });
}

export function refuseFaults(what: string, faults: Fault[]): void {
  if (faults.length > 0) throw notValid(what, faults);
}
