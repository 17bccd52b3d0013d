import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { startFaultyLink } from "@farhand/harness";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import {
  button,
  ended,
  messageBox,
  PageRig,
  say,
  shows,
  transcriptOf,
} from "../support/page-rig.ts";
import { bash, call, echoResult, stalled } from "../support/replies.ts";
import { Terminal } from "../support/terminal.ts";

let rig: PageRig;
let model, one, two;

beforeAll(async () => {
  rig = await PageRig.start(undefined, { env: { FARHAND_STORE: "page.db" } });
  ({ model } = rig.cluster);
  [one, two] = await Promise.all(["one", "two"].map((name) => rig.cluster.addWorker(name)));
});
afterEach(async () => {
  await rig.closePages();
  expect(rig.faults.splice(0)).toEqual([]);
});
afterAll(() => rig?.disposeAsync());

async function openChat(options?) {
  const { id } = await rig.client.createChat({ worker: "one" });
  return { id, page: await rig.open(id, options) };
}
const prompts = async (id) =>
  (await Array.fromAsync(rig.client.history(id)))
    .filter(({ type }) => type === "turn.started")
    .map(({ text }) => text);
async function moveTo(page, label, directory) {
  await button(page, "Move").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("combobox").selectOption({ label });
  await dialog.getByLabel("Directory").fill(directory);
  await dialog.getByRole("button", { name: "Move" }).click();
  await dialog.waitFor({ state: "detached" });
}
const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");

test("a chat starts on the chosen worker, asks before it writes, shows the turn's changes, and moves with its files", async () => {
  const page = await rig.open();
  expect(page.url()).not.toContain(rig.token);
  const path = join(two.root, "note.txt");
  model.enqueue(call("create", { path, file_text: "remember me\n" }), "Written.");

  await page.getByLabel("Runs on").selectOption("two");
  await page
    .locator("[type=file]")
    .setInputFiles({ name: "brief.txt", mimeType: "text/plain", buffer: Buffer.from("A brief.") });
  await say(page, "Write a note.");
  const approval = page.getByRole("region", { name: "Approval" });
  await approval.getByText("remember me").waitFor();
  expect(await approval.innerText()).toContain(path);
  await expect.poll(() => page.title()).toBe("(1) Farhand");
  await expect(readFile(path)).rejects.toThrow(/ENOENT/);
  await button(page, "Approve").click();
  await page.getByText("1 file changed").click();
  await page.getByRole("group", { name: "note.txt" }).getByText("remember me").waitFor();
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: /brief.txt/ }).click();
  expect(await readFile(await (await download).path(), "utf8")).toBe("A brief.");

  await moveTo(page, "one", "");
  model.enqueue(bash("cat note.txt; echo changed > note.txt"), echoResult);
  await page.getByLabel("Approvals").selectOption("Approve all");
  await say(page, "Read it.");
  await shows(page, /Result: remember me/);
  expect(await page.locator(".tool .place").allInnerTexts()).toEqual(["two", "one"]);

  await ended(page, 2);
  const here = join(rig.cluster.directory, "here");
  await moveTo(page, "The source", here);
  expect(await readFile(join(here, "note.txt"), "utf8")).toBe("changed\n");
  await page.locator(".whereabouts").getByText("source", { exact: true }).waitFor();

  await moveTo(page, "two", two.root);
  const advice = await transcriptOf(page).getByText("To get them back").innerText();
  const command = advice.split("back: farhand ")[1].split(" ");
  expect(command.slice(-2)).toEqual(["--store", join(rig.cluster.home, "page.db")]);
  expect(await rig.cluster.spawnIn(rig.cluster.home, command).exited).toBe(0);
  expect(await readFile(path, "utf8")).toBe("remember me\n");
});

test("a turn is steered, queued behind, reloaded mid-stream and stopped, and a draft is kept", async () => {
  const { id, page } = await openChat();
  const gate = Promise.withResolvers();
  model.enqueue(
    stalled("First half,", gate.promise, " second half."),
    stalled("Going left"),
    "Queued work.",
  );
  await say(page, "Go.");
  await shows(page, "First half,");
  await say(page, "Not this.", "Alt+Enter");
  await say(page, "Afterwards.", "Alt+Enter");
  await button(page, "Run next").waitFor();
  await button(page, "Remove").first().click();
  await page.getByText("Not this.").first().waitFor({ state: "detached" });
  await messageBox(page).fill("Turn left.");

  await page.reload();
  await shows(page, "First half,");
  expect(await messageBox(page).inputValue()).toBe("Turn left.");
  await button(page, "Steer").click();
  await shows(page, "The model gets this at its next step.");
  gate.resolve();
  await shows(page, "Going left");
  expect(model.requests.at(-1).prompt).toContain("Turn left.");
  await messageBox(page).press("Escape");

  await ended(page, 2);
  expect(await transcriptOf(page).innerText()).toMatch(
    /^Go\.\s+First half, second half\.\s+Turn left\.\s+Going left\s+Cut off here\.\s+Stopped[^]+Afterwards\.\s+Queued work\.\s+Done/,
  );
  expect(await prompts(id)).toEqual(["Go.", "Afterwards."]);
});

test("a prompt is stored once, though its request is lost, the page reloads, and then its answer is lost", async () => {
  const { id, page } = await openChat();
  model.enqueue("Heard.");
  let reaches = false;
  let delivered = 0;
  await page.route("**/turns", async (route) => {
    if (reaches && ++delivered === 2) return route.continue();
    if (reaches) await route.fetch();
    await route.abort();
  });

  await say(page, "Only once.");
  await shows(page, /Not confirmed yet/);
  await page.reload();
  await shows(page, /Not confirmed yet/);
  const confirmed = page.waitForResponse("**/turns");
  reaches = true;
  await confirmed;

  await ended(page, 1);
  expect(await prompts(id)).toEqual(["Only once."]);
  expect(await transcriptOf(page).getByText("Only once.").count()).toBe(1);
});

test("what a model or a tool writes stays inert, and an approval hides nothing", async () => {
  const { page } = await openChat();
  const markup = `<script>document.title = "owned"</script><img src="/planted" onerror="document.title = 'owned'">`;
  const path = join(one.root, "planted.txt");
  await writeFile(path, `${markup}\u001b[31mred\u001b[0m\u001b]0;x\u0007`);
  model.enqueue(
    bash("touch out.txt # \u202egnp.\u200b"),
    call("view", { path }),
    `${markup}\n\n[script](javascript:alert(1)) [data](data:text/html,x) [own](#token=x) [web](https://example.com/)
    \n![pixel](https://example.com/pixel.png) <iframe src="/planted"></iframe>\n\n\`\`\`html\n${markup}\n\`\`\``,
  );
  await say(page, "Go.");

  const approval = page.getByRole("region", { name: "Approval" });
  await approval.getByText(/This has hidden characters/).waitFor();
  expect(await approval.innerText()).toContain("# U+202Egnp.U+200B");
  await button(page, "Approve").click();
  await ended(page, 1);
  await page.locator(".code-block .hljs-name").first().waitFor();
  await page.getByRole("button", { name: /planted.txt/ }).click();

  const transcript = transcriptOf(page);
  expect(await page.getByRole("group", { name: "Output" }).innerText()).toMatch(
    /<script>.*>redU\+001B]0;xU\+0007/,
  );
  expect(await transcript.locator(".prose").first().innerText()).toContain("<script>");
  expect(await transcript.locator("script, img, iframe").count()).toBe(0);
  expect(
    await transcript.locator("a").evaluateAll((links) => links.map(({ href }) => href)),
  ).toEqual(["https://example.com/", "https://example.com/pixel.png"]);
  expect(await page.title()).not.toContain("owned");
});

test("a tab that the agent opens appears, and a question is answered after a notification", async () => {
  const { id, page } = await openChat();
  await page.addInitScript(() => {
    globalThis.told = [];
    globalThis.Notification = class extends EventTarget {
      static permission = "granted";
      constructor(title) {
        super();
        told.push(title);
      }
      close() {}
    };
  });
  await page.reload();
  await messageBox(page).waitFor();
  const gate = Promise.withResolvers();
  model.enqueue(
    call("open_tab", { target: "url", url: "https://example.com/guide", title: "Guide" }),
    () =>
      gate.promise.then(() => call("ask_user", { question: "Which?", choices: ["This", "That"] })),
    echoResult,
  );

  await say(page, "Show me the guide.");
  await page.getByRole("complementary").getByText("https://example.com/guide").waitFor();
  await button(page, "Close Guide").click();
  await page.getByRole("list", { name: "Tabs" }).waitFor({ state: "detached" });
  await page.getByRole("link", { name: /^Workers/ }).click();
  gate.resolve();
  await expect.poll(() => page.evaluate("told")).toEqual(["Needs an answer: Show me the guide."]);

  await page.getByRole("searchbox").fill("guide show");
  const found = page.getByRole("list", { name: "Chats" }).getByRole("link");
  await expect
    .poll(() => found.allInnerTexts())
    .toEqual([expect.stringContaining("Needs a reply")]);
  await found.click();
  expect(page.url()).toContain(id);
  await button(page, "That").click();
  await shows(page, /Result: .*That/);
});

test("a child chat's approval is answered under its parent, and the chat is compacted by button and by command", async () => {
  const { page } = await openChat();
  const reply = ({ prompt, toolResults: [first, second] }) => {
    if (prompt.includes("Child.")) return first ? "Made." : bash("touch by-child");
    if (!first) return call("agent_session_create", { initial_message: "Child." });
    const { session_id } = JSON.parse(first);
    return second ? "The child is done." : call("agent_session_wait", { session_id });
  };
  model.enqueue(...Array(5).fill(reply));
  await say(page, "Delegate.");
  await page.getByRole("link", { name: "A child chat asks" }).waitFor();
  await page.getByRole("region", { name: "Approval" }).getByText("by-child").waitFor();
  await button(page, "Approve").click();
  await ended(page, 1);
  expect(await readFile(join(one.root, "by-child"), "utf8")).toBe("");

  model.enqueue("A summary.", "Noted.", "Another summary.");
  await button(page, "Compact").click();
  await page.getByLabel("What to keep").fill("keep the child");
  await page.getByRole("dialog").getByRole("button", { name: "Compact" }).click();
  await ended(page, 2);
  expect(model.requests.at(-1).prompt).toContain("keep the child");
  await say(page, "//compact is a command.");
  await ended(page, 3);
  await messageBox(page).fill("/co");
  await page.getByText("to free the model's context").waitFor();
  await say(page, "/compact keep the colour");
  await ended(page, 4);
  expect(model.requests.at(-1).prompt).toContain("keep the colour");
  expect(await page.getByRole("article", { name: "You" }).allInnerTexts()).toEqual([
    "Delegate.",
    "/compact is a command.",
  ]);
});

test("a chat that was imported only to be read says so, in place of the message box", async () => {
  const { id } = await rig.client.createChat({ worker: "one" });
  const exported = await Array.fromAsync(await rig.client.exportChat(id));
  await rig.client.removeChat(id);
  const page = await rig.open(await rig.client.importChat(ReadableStream.from(exported)));
  await page.getByText("imported only to be read").waitFor();
  expect(await messageBox(page).count()).toBe(0);
  expect([await button(page, "Move").count(), await button(page, "Delete").count()]).toEqual([
    0, 1,
  ]);
});

test("a read-only token sees an approval and no control, until it is revoked", async () => {
  const token = await rig.client.createToken("watcher", "read");
  const { id, page } = await openChat({ token });
  model.enqueue(bash("touch x"));
  await rig.client.send(id, { text: "Go.", approve: "ask" });
  await rig.client.send(id, { text: "Later." });
  await page.getByRole("region", { name: "Approval" }).getByText("touch").waitFor();
  await page.getByRole("list", { name: "Queue" }).waitFor();

  const controls = page
    .getByRole("main")
    .locator("button:visible:not(.tool-head), input, textarea, select");
  expect(await controls.evaluateAll((all) => all.map((each) => each.ariaLabel))).toEqual([
    "Plan",
    "Changes",
    "Workspace",
  ]);
  expect(await page.getByRole("link", { name: "New chat", exact: true }).count()).toBe(0);

  await rig.client.revokeToken("watcher");
  await page.getByText(/refused that token/).waitFor();
  await rig.client.removeQueued(id, (await rig.client.queue(id))[0].id);
  await rig.client.abort(id);
});

test("the view follows a stream, stays put once the reader scrolls up, and draws little of a huge block", async () => {
  const { page } = await openChat();
  const gate = Promise.withResolvers();
  const code = `\n\n\`\`\`js\n${lines(8000, (n) => `let v${n};`)}\n\`\`\`\n\nThe end.`;
  model.enqueue(
    stalled(
      lines(60, (n) => `Paragraph ${n}.\n`),
      gate.promise,
      code,
    ),
  );
  await say(page, "Go.");
  const topOf = async (text) => (await page.getByText(text, { exact: true }).boundingBox()).y;
  const isOnScreen = (text) => topOf(text).then((top) => top > 0 && top < 800);
  await expect.poll(() => isOnScreen("Paragraph 59.")).toBe(true);

  await transcriptOf(page).evaluate((element) => element.scrollBy(0, -500));
  await button(page, "Latest").waitFor();
  const before = await topOf("Paragraph 30.");
  gate.resolve();
  await ended(page, 1);
  expect(await topOf("Paragraph 30.")).toBe(before);

  await button(page, "Latest").click();
  await expect.poll(() => isOnScreen("The end.")).toBe(true);
  const drawn = (await page.locator(".code-block").innerText()).split("\n");
  expect(drawn).toContain("let v7999;");
  expect(drawn.length).toBeLessThan(1000);
});

test("a long chat opens at its end, and scrolling up brings the rest without moving what is being read", async () => {
  const { id } = await rig.client.createChat({ worker: "one" });
  const asked = Array.from({ length: 60 }, (_, index) => `Prompt ${index}.`);
  model.enqueue(...asked.map(() => "Yes."));
  for (const text of asked) await rig.client.send(id, { text });
  await expect.poll(() => rig.client.getChat(id)).toMatchObject({ status: "completed", queue: [] });
  const page = await rig.open(id);
  await shows(page, "Prompt 59.");
  const drawn = page.getByRole("article", { name: "You" });
  expect(await drawn.count()).toBeLessThan(30);

  const jumps = await transcriptOf(page).evaluate(async (element) => {
    const jumps = [];
    while (element.querySelector(".earlier")) {
      element.scrollTo(0, 0);
      const first = element.querySelector("article");
      const { top } = first.getBoundingClientRect();
      while (element.querySelector(".earlier") && element.querySelector("article") === first)
        await new Promise(requestAnimationFrame);
      jumps.push(Math.abs(first.getBoundingClientRect().top - top));
    }
    return jumps;
  });

  expect(Math.max(...jumps)).toBeLessThan(2);
  expect(await drawn.allInnerTexts()).toEqual(asked);
});

test("two pages and a terminal show the same chat, though one page was offline for a whole turn", async () => {
  const { id, page } = await openChat();
  await using link = await startFaultyLink({ target: rig.url });
  const other = await rig.open(id, { url: `${link.url.replace("ws:", "http:")}/` });
  await using terminal = await Terminal.open(rig.cluster.home, ["chat", "--chat", id]);
  model.enqueue("Answer one.", bash("touch seen"), "Answer two.", "Answer three.");
  await say(other, "Prompt one.");
  await terminal.shows("Answer one.");
  await ended(other, 1);

  link.down();
  await other.getByText("No connection to the source.").waitFor();
  await terminal.enter("Prompt two.");
  await button(page, "Approve").click();
  await ended(page, 2);
  expect(await transcriptOf(other).innerText()).not.toContain("two");
  await say(other, "Prompt three.");
  link.up();

  await Promise.all([ended(page, 3), ended(other, 3)]);
  const [first, second] = await Promise.all(
    [page, other].map((each) => transcriptOf(each).innerText()),
  );
  expect(second).toBe(first);
  const story = (text) => [...new Set(text.match(/(Prompt|Answer) \w+\.|touch seen/g))];
  const told = [
    "Prompt one.",
    "Answer one.",
    "Prompt two.",
    "touch seen",
    "Answer two.",
    "Prompt three.",
    "Answer three.",
  ];
  expect(first.match(/(Prompt|Answer) \w+\.|touch seen/g)).toEqual(told);
  expect(story(await terminal.shows("Answer three."))).toEqual(told);
  expect(await other.getByText("No connection to the source.").count()).toBe(0);
});

test("a lost worker is shown as such and its call as interrupted, and the chat goes on", async () => {
  const { page } = await openChat();
  model.enqueue(bash("touch x; echo begun; sleep 60"));
  await say(page, "Go.");
  await button(page, "Approve").click();
  await page.getByRole("group", { name: "Output" }).getByText("begun").waitFor();

  await one.process.kill();
  await page.locator(".whereabouts").getByText("offline").waitFor();
  await transcriptOf(page).getByRole("status").getByText(/one/).waitFor();
  await one.restart();

  await shows(page, /Its outcome is unknown/);
  await shows(page, /^Interrupted$/);
  model.enqueue("Back.");
  await say(page, "Again.");
  await shows(page, "Back.");
});
