import { mkdir, mkdtempDisposable, readFile, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { GitHubAuth, urlsOf } from "@farhand/github-auth";
import { LoopbackGitHub } from "@farhand/harness";
import { describe, expect, it } from "vitest";
import { SkippingClock } from "./support/skipping-clock.ts";

const pollPath = "/login/oauth/access_token";
const hour = 3_600_000;

async function machine(options = {}) {
  const stack = new AsyncDisposableStack();
  const clock = new SkippingClock();
  const github = stack.use(await LoopbackGitHub.start({ clock, interval: 100, ...options }));
  const home = stack.use(await mkdtempDisposable(join(tmpdir(), "farhand-auth-"))).path;
  const file = join(home, "data", "github.json");
  const base = { ...github.env, GITHUB_COPILOT_NO_LOCAL_IMPORT: "", HOME: home, USERPROFILE: home };
  const auth = (env = {}, rest = {}) =>
    new GitHubAuth({ file, clock, env: { ...base, PATH: join(home, "bin"), ...env }, ...rest });
  const put = async (path, content) => {
    await mkdir(dirname(join(home, path)), { recursive: true });
    const text = typeof content === "string" ? content : JSON.stringify(content);
    await writeFile(join(home, path), text, { mode: 0o700 });
  };
  const signIn = async (env = {}) => {
    const login = await auth(env).start();
    github.settle(login.userCode, "approve", "mona");
    clock.skip(100_000);
    return login.wait();
  };
  const dispose = () => stack.disposeAsync();
  return { github, clock, home, file, auth, put, signIn, [Symbol.asyncDispose]: dispose };
}

describe("the device flow", () => {
  it("is pending, slows down when told to, and stores a private login", async () => {
    await using m = await machine();
    const login = await m.auth().start();
    expect(m.github.requests[0].body).toEqual({ client_id: m.github.clientId, scope: "read:user" });
    expect(m.github.requests[0].headers["user-agent"]).toMatch(/^Farhand\//);
    expect(Object.keys(login)).toEqual([
      "userCode",
      "verificationUri",
      "expiresAt",
      "poll",
      "wait",
    ]);

    const polls = async (skip) => {
      m.clock.skip(skip);
      for (const poll of await Promise.all([login.poll(), login.poll()]))
        expect(poll.state).toBe("pending");
      return m.github.requestsTo(pollPath).length;
    };
    expect(await polls(0)).toBe(0);
    expect(await polls(100_000)).toBe(1);
    m.github.override(
      pollPath,
      () => Response.json({ error: "slow_down", interval: 200 }),
      () => new Response("Bad gateway", { status: 502 }),
    );
    expect(await polls(100_000)).toBe(2);
    expect(await polls(100_000)).toBe(2);
    expect(await polls(100_000)).toBe(3);

    m.github.settle(login.userCode, "approve", "mona");
    m.clock.skip(200_000);
    const status = { host: "github.com", account: "mona", origin: "login", from: m.file };
    expect(await login.poll()).toEqual({ state: "done", status: { ...status, valid: true } });
    expect((await login.poll()).state).toBe("done");
    expect(await m.auth().status()).toEqual(status);
    expect((await stat(m.file)).mode & 0o777).toBe(0o600);
  });

  it.each([
    ["deny", "denied"],
    ["expire", "expired"],
  ])("ends when the code is left to %s", async (outcome, state) => {
    await using m = await machine();
    const login = await m.auth().start();
    m.github.settle(login.userCode, outcome);
    m.clock.skip(100_000);
    expect(await login.poll()).toEqual({ state });
    await expect(login.wait()).rejects.toThrow(state);
    expect(await m.auth().status()).toBeUndefined();
  });

  it("says how to get a client id, and what is wrong with a bad one", async () => {
    await using m = await machine();
    await expect(m.auth({ GITHUB_COPILOT_CLIENT_ID: "" }).start()).rejects.toThrow("OAuth app");
    expect(m.github.requests).toEqual([]);
    await expect(m.auth({ GITHUB_COPILOT_CLIENT_ID: "x" }).start()).rejects.toThrow("client id");
  });

  it("renews a GitHub App's token once, and again later", async () => {
    await using m = await machine({ loginLifetime: 8 * 3600 });
    await m.signIn();
    const auth = m.auth();
    const tokens = new Set([(await auth.credential()).token]);
    for (const size of [2, 3]) {
      m.clock.skip(9 * hour);
      for (const { token } of await Promise.all([auth.credential(), auth.credential()]))
        tokens.add(token);
      expect(tokens.size).toBe(size);
    }
    expect(await auth.status({ verify: true })).toMatchObject({ account: "mona", valid: true });
  });
});

describe("credentials", () => {
  const apps = ".config/github-copilot/apps.json";
  const pi = (refresh, enterpriseUrl) => ({ "github-copilot": { refresh, enterpriseUrl } });

  it("come in order, and a logout leaves the others alone", async () => {
    await using m = await machine();
    const token = async (env) => (await m.auth(env).credential())?.token;
    await m.put(".pi/agent/auth.json", pi("from-pi"));
    expect(await token()).toBe("from-pi");
    await m.put(".config/github-copilot/hosts.json", { "github.com": { oauth_token: "hosts" } });
    expect(await token()).toBe("hosts");
    const saved = '\uFEFF// mine\r\n{"GitHub.com:Iv1.x": {"user": "ed", "oauth_token": "apps"},}';
    await m.put(apps, saved);
    expect(await token()).toBe("apps");
    expect(await token({ GITHUB_COPILOT_NO_LOCAL_IMPORT: "1" })).toBeUndefined();
    await m.signIn();
    expect(await token()).toMatch(/^gho_/);
    const env = { GITHUB_COPILOT_OAUTH_TOKEN: "oauth\n" };
    expect(await m.auth(env).credential()).toMatchObject({ kind: "oauth", token: "oauth" });
    const both = m.auth({ ...env, GITHUB_COPILOT_TOKEN: "ready" });
    expect(await both.credential()).toEqual({ kind: "bearer", token: "ready", host: "github.com" });
    expect(await both.status()).toMatchObject({ from: "GITHUB_COPILOT_TOKEN" });

    expect([await m.auth().logout(), await m.auth().logout()]).toEqual([true, false]);
    const from = join(m.home, apps);
    expect(await m.auth().status()).toMatchObject({ origin: "import", account: "ed", from });
    expect(await readFile(from, "utf8")).toBe(saved);
  });

  it("are imported from each platform's paths, past a file that makes no sense", async () => {
    await using m = await machine();
    await m.put(apps, "[[[");
    for (const place of ["xdg", "AppData/Local"])
      await m.put(`${place}/github-copilot/apps.json`, { "github.com": { oauth_token: place } });
    await m.put("pi/auth.json", pi("pi"));
    const found = await Promise.all([
      m.auth().credential(),
      m.auth({ XDG_CONFIG_HOME: join(m.home, "xdg") }).credential(),
      m.auth({}, { platform: "win32" }).credential(),
      m.auth({ PI_CODING_AGENT_DIR: "~/pi" }).credential(),
    ]);
    expect(found.map((one) => one?.token)).toEqual([undefined, "xdg", "AppData/Local", "pi"]);
  });

  it("of a tenant are found only for that tenant", async () => {
    await using m = await machine();
    await m.put(apps, { "acme.ghe.com:Iv1.x": { oauth_token: "acme" } });
    await m.put(".pi/agent/auth.json", pi("other", "https://Other.ghe.com/"));
    await m.signIn({ GITHUB_COPILOT_HOST: "third.ghe.com" });
    const of = async (host) => (await m.auth({ GITHUB_COPILOT_HOST: host }).credential())?.token;
    expect(await of("github.com")).toBeUndefined();
    expect([await of("acme.ghe.com"), await of("other.ghe.com")]).toEqual(["acme", "other"]);
    // A variable's token is not the tenant's just because the stored login is.
    const beside = await m.auth({ GITHUB_COPILOT_OAUTH_TOKEN: "public" }).credential();
    expect(beside.host).toBe("github.com");
    // These URLs stand for github.com.
    await expect(m.auth().status({ verify: true })).rejects.toMatchObject({ code: "forbidden" });
    await expect(of("acme.ghe.com.example")).rejects.toThrow("NAME.ghe.com");
  });

  it("go to their own host's URLs", () => {
    const { settings } = new GitHubAuth({ env: {} });
    expect(
      [urlsOf(settings, "github.com"), urlsOf(settings, "a.ghe.com")].map(Object.values),
    ).toEqual([
      ["https://github.com", "https://api.github.com", "https://api.githubcopilot.com"],
      ["https://a.ghe.com", "https://api.a.ghe.com", "https://copilot-api.a.ghe.com"],
    ]);
    const plain = new GitHubAuth({ env: { GITHUB_COPILOT_API_URL: "http://example.invalid" } });
    expect(() => plain.settings).toThrow("https");
  });

  it("are never quoted by an error", async () => {
    await using m = await machine();
    const failures = [
      await m.auth({ GITHUB_COPILOT_TOKEN: "se\ncret" }).credential().catch(String),
    ];
    await m.put("data/github.json", '{"token": secret');
    failures.push(await m.auth().credential().catch(String));
    expect(failures).toEqual([
      expect.stringContaining("a token"),
      expect.stringContaining("damaged"),
    ]);
    expect(JSON.stringify(failures)).not.toContain("cret");
    expect(await m.auth({ GITHUB_COPILOT_TOKEN: "a" }).credential()).toMatchObject({ token: "a" });
  });

  it("may be those of copilot or gh, once adopted, and are not copied", async () => {
    await using m = await machine();
    await expect(m.auth().adopt()).rejects.toThrow(/gh auth login.*OAuth app/);
    const [ofGh, ofCopilot] = [m.github.issueToken("gh-user"), m.github.issueToken("cli-user")];
    const script = `#!/bin/sh\n[ "$*" = "auth token --hostname github.com" ] && echo \${GH_TOKEN:-${ofGh}}`;
    await m.put("bin/gh", script);
    await m.put(".copilot/config.json", {
      copilotTokens: { "https://a.ghe.com:x": "tenant", "https://github.com:cli-user": ofCopilot },
    });
    expect(await m.auth().credential()).toBeUndefined();
    expect(await m.auth().adopt()).toMatchObject({ origin: "copilot", account: "cli-user" });
    expect((await m.auth().credential()).token).toBe(ofCopilot);

    m.github.revokeToken(ofCopilot);
    expect((await m.auth().status({ verify: true })).valid).toBe(false);
    const auth = m.auth({ GH_TOKEN: "of-another-host" });
    expect(await auth.adopt()).toMatchObject({ origin: "gh", account: "gh-user" });
    expect((await auth.credential()).token).toBe(ofGh);
    expect(await readFile(m.file, "utf8")).not.toContain(ofGh);
  });
});
