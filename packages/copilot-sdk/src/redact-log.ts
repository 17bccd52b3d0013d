const failure = /"type":"(session\.error|subagent\.failed|hook\.\w+)"|"success":false/;

/** For lines of the runtime's log. Only its records of failures and hooks change, never the conversation. */
export function redactLog(lines: string, redact: (text: string) => string): string {
  if (redact(lines) === lines) return lines;
  return lines.replace(/[^\n]+/g, (line) => (failure.test(line) ? redact(line) : line));
}
