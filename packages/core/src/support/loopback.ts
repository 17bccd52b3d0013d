/** `host` is a name or an address, with or without brackets. */
export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[?::1]?)$/i.test(host);
}
