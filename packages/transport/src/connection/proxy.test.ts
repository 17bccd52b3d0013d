import { expect, test } from "vitest";
import { proxyFor } from "./proxy.ts";

const HTTPS_PROXY = "http://proxy.test:3128";

test.each([
  ["wss://hub.test", { HTTPS_PROXY }, "proxy.test:3128"],
  ["ws://hub.test", { HTTPS_PROXY, HTTP_PROXY: "http://other.test" }, "proxy.test:3128"],
  ["wss://hub.test", { HTTPS_PROXY, https_proxy: "lower.test:1" }, "lower.test:1"],
  ["ws://hub.test", { http_proxy: "http://other.test" }, "other.test"],
  ["wss://hub.test", { HTTP_PROXY: "http://other.test" }, undefined],
  ["ws://127.0.0.1:7420", { HTTPS_PROXY }, undefined],
  ["ws://[::1]:7420", { HTTPS_PROXY }, undefined],
  ["ws://localhost", { HTTPS_PROXY }, undefined],
])("%s with %j goes through %s", (url, env, host) => {
  expect(proxyFor(url, env)?.host).toBe(host);
});

test.each([
  ["*", "wss://hub.test", true],
  ["a.test, HUB.test", "wss://hub.test", true],
  ["corp.test", "wss://hub.corp.test", true],
  [".corp.test", "wss://corp.test", true],
  ["*.corp.test", "wss://hub.corp.test", true],
  ["corp.test", "wss://notcorp.test", false],
  ["hub.test:443", "wss://hub.test", true],
  ["hub.test:443", "wss://hub.test:8443", false],
  ["192.0.2.0/24", "ws://192.0.2.7:7420", true],
  ["192.0.2.0/24,::/0,1.2.3.4/99,", "ws://198.51.100.7", false],
  ["2001:db8::/32", "ws://[2001:db8::7]", true],
  ["2001:db8::7", "ws://[2001:db8::7]", true],
  [",", "wss://hub.test.", false],
])("NO_PROXY=%s covers %s: %s", (list, url, covered) => {
  for (const name of ["NO_PROXY", "no_proxy"]) {
    expect(proxyFor(url, { HTTPS_PROXY, [name]: list }) === undefined).toBe(covered);
  }
});

test("a proxy that cannot be used is named, but not quoted", () => {
  expect(() => proxyFor("wss://hub.test", { HTTPS_PROXY: "socks5://me:pw@proxy.test" })).toThrow(
    /^HTTPS_PROXY must be an http:\/\/ or https:\/\/ address\.$/,
  );
});
