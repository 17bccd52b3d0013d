import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { inspect } from "node:util";
import { expect, test } from "vitest";
import { arrange, freePort, newKeyFile, startSource, startWorker } from "../../test/fixtures.ts";

test("a start that cannot work says why", async () => {
  const source = startSource();
  const { url } = await source.listen({ port: 0 });
  const dials = await source.pair("dials", { url });
  const listens = await source.pair("listens", { dial: url });
  const taken = { port: Number(new URL(url).port) };
  await expect(startWorker({})).rejects.toThrow(/has not joined/);
  await expect(startWorker({ join: dials.slice(0, -1) })).rejects.toThrow(/cut off/);
  await expect(startWorker({ join: dials, listen: { port: 0 } })).rejects.toThrow(/Leave out/);
  await expect(startWorker({ join: listens })).rejects.toThrow(/--listen HOST:PORT/);
  await expect(startWorker({ join: listens, listen: taken })).rejects.toThrow(/port is in use/);
});

test.each([
  ["SECRET", "invalid_input"],
  ['{"version":1,"joined":{"key":"SECRET"}}', "invalid_input"],
  ['{"version":2,"key":"SECRET"}', "version_mismatch"],
])("the key file %s is reported, and neither quoted nor replaced", async (text, code) => {
  const keyFile = newKeyFile();
  mkdirSync(dirname(keyFile));
  writeFileSync(keyFile, text);
  const error: unknown = await startWorker({ keyFile }).catch((error: unknown) => error);
  expect(error).toMatchObject({ code, message: expect.stringContaining(keyFile) });
  expect(inspect(error, { depth: 9 })).not.toContain("SECRET");
  expect(readFileSync(keyFile, "utf8")).toBe(text);
});

test("a worker that starts before its source waits for it", async () => {
  const source = startSource();
  const port = await freePort();
  const url = `ws://127.0.0.1:${port}`;
  const worker = await startWorker({ join: await source.pair("box", { url }) });
  await expect.poll(worker.errors).toHaveLength(1);
  await source.listen({ port });
  await worker.connected();
  expect(worker.statuses).toMatchObject([
    { online: false, error: { code: "link_down", message: expect.stringContaining(url) } },
    { online: true },
  ]);
});

test("a worker that dies before its welcome gets back in with no code", async () => {
  const { records, source, pair, start } = await arrange("the worker dials");
  const keyFile = newKeyFile();
  const first = await start({ join: await pair(), keyFile });
  await first.connected();
  await first.close();
  await source.unpair("box");

  const join = await pair();
  const put = records.putRecord.bind(records);
  records.putRecord = async (...args) => dying.close().then(() => put(...args));
  const dying = await start({ join, keyFile });
  await dying.done;
  expect(JSON.parse(readFileSync(keyFile, "utf8"))).toHaveProperty("joining");

  await (await start({ keyFile })).connected();
  expect(JSON.parse(readFileSync(keyFile, "utf8"))).not.toHaveProperty("joining");
});
