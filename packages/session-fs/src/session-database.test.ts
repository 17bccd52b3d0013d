import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import type { Clock } from "@farhand/core";
import type { FileChange } from "@farhand/core/store";
import { expect, test } from "vitest";
import { openFixture, state } from "../test/fixture.ts";
import { defaultSqlLimits, type SessionFs } from "./index.ts";

const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";

const rows = async (fs: SessionFs, sql: string) => (await fs.sqlite.query("query", sql))?.rows;

async function rowsAfterMove(batches: FileChange[][], sql: string) {
  return rows((await openFixture({ stored: batches.flat() })).fs, sql);
}

async function openTable(overrides?: Parameters<typeof openFixture>[0]) {
  const fixture = await openFixture(overrides);
  await fixture.fs.sqlite.query("exec", "CREATE TABLE t (x UNIQUE); INSERT INTO t VALUES (1)");
  return fixture;
}

/** A clock whose timers fire only when the test names their length. */
function manualClock() {
  const timers = new Set<{ ms: number; callback: () => void }>();
  const clock: Clock = {
    now: () => 0,
    after(ms, callback) {
      const timer = { ms, callback };
      timers.add(timer);
      return () => timers.delete(timer);
    },
  };
  async function fire(ms: number) {
    const find = () => timers.values().find((timer) => timer.ms === ms);
    await expect.poll(find).toBeDefined();
    find()?.callback();
  }
  return { clock, fire };
}

test("a write reports only the pages that changed, and a read reports nothing", async () => {
  const { fs, batches } = await openTable();
  await fs.sqlite.query("exec", `CREATE TABLE big AS ${endless} SELECT i FROM n LIMIT 50000`);
  const update = await fs.sqlite.query("run", "UPDATE big SET i = :i WHERE i = 25000", { i: -1 });
  expect(update?.rowsAffected).toBe(1);
  expect(await rows(fs, "SELECT min(i) AS i FROM big")).toEqual([{ i: -1 }]);
  expect(batches).toHaveLength(3);
  const bytes = batches[2]?.reduce((sum, c) => sum + (c.op === "write" ? c.data.length : 0), 0);
  expect(bytes).toBeLessThanOrEqual(3 * 4096);
  const moved = "SELECT min(i) AS i, (SELECT * FROM pragma_integrity_check) AS ok FROM big";
  expect(await rowsAfterMove(batches, moved)).toEqual([{ i: -1, ok: "ok" }]);
});

test("the database exists from its first write, out of the file tools' reach", async () => {
  const { fs, batches } = await openFixture();
  expect(await rows(fs, "SELECT x'00ff' AS b, 9007199254740993 AS i")).toEqual([
    { b: "X'00ff'", i: "9007199254740993" },
  ]);
  expect(await fs.sqlite.exists()).toBe(false);
  await fs.sqlite.query("exec", "CREATE VIRTUAL TABLE notes USING fts5 (text)");
  await fs.sqlite.query("run", "INSERT INTO notes VALUES ('far hand')");
  const file = state(batches[0]?.[0]?.path ?? "");
  expect([await fs.readdir(state()), await fs.exists(file)]).toEqual([[], false]);
  await expect(fs.writeFile(file, "x")).rejects.toThrow(/reserved/);
  await fs.rm(file, true, true);
  expect(await fs.sqlite.exists()).toBe(true);
  expect(await rowsAfterMove(batches, "SELECT * FROM notes('hand')")).toHaveLength(1);
});

test("a transaction is one report or none", async () => {
  const { fs, batches } = await openTable();
  const transact = (...queries: string[]) =>
    fs.sqlite.transaction(queries.map((query) => ({ queryType: "run", query })));
  const insert = (x: number) => `INSERT INTO t VALUES (${x})`;
  await expect(transact(insert(2), insert(1))).rejects.toThrow(/UNIQUE/);
  await expect(transact(insert(2), "COMMIT")).rejects.toThrow(/not authorized/);
  expect(await transact(insert(3), insert(4))).toMatchObject([{}, { lastInsertRowid: 3 }]);
  expect(batches).toHaveLength(2);
  expect(await rowsAfterMove(batches, "SELECT sum(x) AS x FROM t")).toEqual([{ x: 8 }]);
});

test("an open BEGIN reports nothing until COMMIT, and ends when the process idles out", async () => {
  const { clock, fire } = manualClock();
  const { fs, batches } = await openTable({ clock });
  for (const sql of ["BEGIN", "INSERT INTO t VALUES (2)"]) await fs.sqlite.query("run", sql);
  expect(batches).toHaveLength(1);
  for (const sql of ["COMMIT", "BEGIN", "DELETE FROM t"]) await fs.sqlite.query("run", sql);
  await fire(defaultSqlLimits.idleMs);
  expect(await rows(fs, "SELECT x FROM t")).toEqual([{ x: 1 }, { x: 2 }]);
  expect(batches).toHaveLength(2);
});

test("what a script committed before it failed is reported", async () => {
  const { fs, batches } = await openTable();
  await expect(fs.sqlite.query("exec", "INSERT INTO t VALUES (2); oops")).rejects.toThrow(/syntax/);
  expect(await rowsAfterMove(batches, "SELECT x FROM t")).toHaveLength(2);
});

test("SQL reaches no file and lifts no limit", async () => {
  const { fs, root } = await openTable();
  const file = join(root, "other.db");
  for (const sql of [
    `ATTACH '${file}' AS other`,
    `VACUUM INTO '${file}'`,
    `SELECT load_extension('${file}')`,
    `PRAGMA temp_store_directory = '${root}'`,
    "PRAGMA temp_store = FILE",
    "PRAGMA Max_Page_Count = 1000000",
    "PRAGMA writable_schema = ON",
    "PRAGMA schema_version = 1",
    "PRAGMA journal_mode = OFF",
  ]) {
    await expect(fs.sqlite.query("exec", sql), sql).rejects.toThrow(/authoriz/);
  }
  expect(await readdir(root)).toEqual([]);
  expect(await rows(fs, "PRAGMA table_info(t)")).toMatchObject([{ name: "x" }]);
});

test.for([
  ["database", `INSERT INTO t ${endless} SELECT randomblob(10000) FROM n`, /full/],
  ["result", `${endless} SELECT i FROM n`, /result is over/],
  ["memory", `${endless} SELECT randomblob(10000) AS b FROM n ORDER BY b`, /bytes of memory/],
] as const)("SQL that outgrows the %s limit fails alone", async ([, sql, message]) => {
  const sqlLimits = { databaseBytes: 1 << 20, resultBytes: 1 << 16, memoryBytes: 160 << 20 };
  const { fs, batches } = await openTable({ sqlLimits });
  await expect(rows(fs, sql)).rejects.toThrow(message);
  expect(await rows(fs, "SELECT x FROM t")).toEqual([{ x: 1 }]);
  expect(batches).toHaveLength(1);
});

test("an endless query holds up no file, and is ended by the timeout or by close", async () => {
  const { clock, fire } = manualClock();
  const { fs } = await openTable({ clock });
  const spin = () => rows(fs, `${endless} SELECT count(*) FROM n`).catch(String);
  const timedOut = spin();
  await fs.appendFile(state("events.jsonl"), "still served");
  await fire(defaultSqlLimits.timeoutMs);
  expect(await timedOut).toMatch(/stopped and rolled back: it took/);
  expect(await rows(fs, "SELECT x FROM t")).toEqual([{ x: 1 }]);
  const closed = spin();
  await fs.exists(state());
  await fs.close();
  expect(await closed).toMatch(/closed/);
});

test("an endless query does not outlive a host that is killed", async () => {
  // The host passes on its stdout, so the pipe closes only when the SQL process is gone as well.
  const program = `
    import children from "node:child_process";
    import { syncBuiltinESMExports } from "node:module";
    const { spawn } = children;
    children.spawn = (file, args, options) =>
      spawn(file, args, { ...options, stdio: options.stdio.with(1, "inherit") });
    syncBuiltinESMExports();
    const { SqlProcess } = await import("${new URL("sql-process.ts", import.meta.url).href}");
    const sql = new SqlProcess(${JSON.stringify(defaultSqlLimits)}, { after: () => () => {} });
    const ask = (query) => sql.ask({ statements: [{ queryType: "query", query }] });
    await ask("SELECT 1");
    ask("${endless} SELECT count(*) FROM n");
    setTimeout(() => process.stdout.write("spinning"), 100);`;
  const host = spawn(process.execPath, ["-C", "@farhand/source", "--input-type=module"], {
    cwd: import.meta.dirname,
    stdio: ["pipe", "pipe", "inherit"],
  });
  host.stdin.end(program);
  expect(String(await once(host.stdout, "data"))).toBe("spinning");
  host.kill("SIGKILL");
  await once(host.stdout, "close");
});
