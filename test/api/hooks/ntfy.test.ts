import fc from "fast-check";
import { beforeEach, describe, expect, test } from "vitest";
import { DAY, MINUTE } from "../../../src/base/time/clock.ts";
import { readActions } from "../../../src/sources/ntfy/actions.ts";
import { forThisTest } from "../../support/fixtures.ts";
import { png } from "../../support/pictures.ts";
import { Receiver } from "../../support/receiver.ts";
import { ANA, BEN, secretOf, World } from "../../support/world.ts";

const HOME = secretOf("home");

let world: World;
beforeEach(() => {
  const tokens = [
    { name: "home", token: HOME, default_to: ANA, topics: { garage: BEN } },
    { name: "other", token: secretOf("other"), default_to: ANA },
  ];
  world = new World({ http: { tokens } });
});

async function call(line: string, payload?, headers = {}) {
  const [method, url] = line.split(" ");
  const authorization = `Bearer ${HOME}`;
  const answer = await world.interfaces.server.inject({
    method,
    url,
    payload,
    headers: { authorization, ...headers },
  });
  return { status: answer.statusCode, ...answer.json() };
}

const texts = (messages = world.deliver()) => messages.map(({ markdown }) => markdown);

function form(fields) {
  const data = new FormData();
  for (const [name, value] of Object.entries(fields)) data.set(name, value);
  return data;
}

describe("a body", () => {
  test.each([
    ["a picture without a name", png(4, 3), {}, "You received a file: attachment.png", "attachment.png"],
    ["a picture of 2.7 MB", png(4, 3, 2_700_000), { filename: "a.png", message: "A\\nB" }, "A\nB", "a.png"],
    ["text with a Filename", "a log", { filename: "out.txt" }, "You received a file: out.txt", "out.txt"],
    ["text in no known charset", Buffer.from("Café", "latin1"), { message: "Menu" }, "Menu", "attachment"],
    ["a multipart form", form({ message: "Ring", f: new File([png(1, 1)], "a.png") }), {}, "Ring", "a.png"],
    ["too long for a message", "x".repeat(20_000), {}, expect.stringMatching(/^x+…$/), "message.txt"],
  ])("that is %s arrives with its text", async (_what, body, headers, text, name) => {
    expect(await call("PUT /door", body, headers)).toMatchObject({ status: 200 });
    expect(texts()).toEqual([text]);
    expect(world.deliver()).toMatchObject([{ file: { name } }]);
  });

  test.each([
    ["JSON at a topic", '{"topic": "x", "title": "Backup", "message": "12 GB"}', {}, "**Backup**\n\n12 GB"],
    ["a form", "title=Backup&message=12+GB", {}, "**Backup**\n\n12 GB"],
    ["other JSON", '{"message": "a", "b": 1}', {}, '{"message": "a", "b": 1}'],
    ["a table", "a   1\nbb  2", { tags: "tada" }, "🎉\n```\na   1\nbb  2\n```"],
    ["text like a form", "disk=97%", {}, "disk=97%"],
    [
      "declared Latin-1",
      Buffer.from("Café", "latin1"),
      { "content-type": "text/plain; charset=latin1" },
      "Café",
    ],
    ["the text of a link", "Look", { attach: "https://a.org/b.jpg" }, "Look\n\n[b.jpg](https://a.org/b.jpg)"],
  ])("that is %s is read as it was meant", async (_what, body, headers, text) => {
    expect(await call("POST /door", body, headers)).toMatchObject({ topic: "door" });
    expect(texts()).toEqual([text]);
    expect(world.deliver()).toEqual([]);
  });

  test("that is cut keeps its links", async () => {
    await call("POST /door", "x".repeat(20_000), { click: "https://a.org/" });
    expect(texts()[0]).toContain("[Open](https://a.org/)");
  });
});

describe("a sequence id", () => {
  test("makes a dead man's switch, which clearing leaves armed and deleting ends", async () => {
    for (let ping = 0; ping < 3; ping++) {
      await call("POST /backup/nightly", "No backup", { in: "5m" });
      expect(world.pass(4 * MINUTE)).toEqual([]);
    }
    await call("PUT /backup/nightly/clear");
    expect(texts(world.pass(MINUTE))).toEqual(["No backup"]);
    await call("POST /backup", "Again", { in: "5m", sid: "weekly" });
    await call("GET /backup/weekly/delete");
    expect(world.pass(DAY)).toEqual([]);
  });

  test("can be a message's id, and follows its topic's recipient", async () => {
    const { id } = await call("POST /garage", "Open");
    const [first] = world.deliver();
    await call("POST /", JSON.stringify({ topic: "garage", sequence_id: id, message: "Shut", priority: 2 }));
    expect(world.deliver()).toMatchObject([{ to: BEN, markdown: "Shut", replaces: first.id }]);
    expect(await call(`PUT /garage/${id}/read`)).toMatchObject({ event: "message_clear", sequence_id: id });
    expect(texts()).toEqual(["*Cleared by its sender:*\n\nShut"]);
    expect(await call(`DELETE /hooks/ntfy/${HOME}/garage/${id}`)).toMatchObject({ event: "message_delete" });
    expect(world.deliver()).toMatchObject([{ redacts: { event: first.id } }]);
  });

  test("belongs to one topic and one token", async () => {
    const { id } = await call("POST /a/1", "Mine");
    world.deliver();
    const stranger = { authorization: `Bearer ${secretOf("other")}` };
    await call("DELETE /b/1");
    for (const line of ["DELETE /a/1", `DELETE /a/${id}`, "PUT /a/1/clear"])
      await call(line, undefined, stranger);
    expect(await call("DELETE /a/1", undefined, { authorization: "" })).toMatchObject({ code: 40101 });
    expect(world.deliver()).toEqual([]);
  });
});

describe("actions", () => {
  test("are links and text, and what cannot be done is said", async () => {
    const actions = "view, Open *it*, https://a.org/; copy, Code, 12`34; broadcast, Snap, extras.cmd=pic";
    const answer = await call("POST /door", "Ring", {
      actions,
      email: "a@example.org",
      icon: "https://a.org/i",
    });
    expect(answer.ignored).toEqual(["icon", "email"]);
    expect(texts()).toEqual([
      "Ring\n\n[Open \\*it\\*](https://a.org/) · Code: `` 12`34 ``\n\n" +
        "*The action “Snap” works only in ntfy's Android app.*\n*No e-mail was sent.*",
    ]);
  });

  test("an http action to an origin that the token does not list is named, without its address", async () => {
    await call("POST /door", "Ring", { actions: "http, Open, http://127.0.0.1:1/s3cret" });
    expect(texts()).toEqual([
      "Ring\n\n*The action “Open” is not allowed by its sender's* `callbacks.allow`.",
    ]);
  });

  test("an http action is a choice, whose request is made once, when its addressee picks it", async () => {
    const receiver = forThisTest(await Receiver.start());
    const callbacks = { allow: [receiver.origin] };
    world = new World({ http: { tokens: [{ name: "home", token: HOME, default_to: ANA, callbacks }] } });
    const shut = `http, Shut, ${receiver.origin}/door, method=put, headers.X-Key=k, body='{"a": 1}'`;
    await call("POST /garage", "It is open", { actions: `http, Shut, ${receiver.origin}/other; ${shut}` });
    const [question] = world.deliver();
    expect(question.markdown).toMatch(/Shut \(1\).*Shut \(2\)/s);
    world.react(question, BEN, "1️⃣");
    for (const key of ["2️⃣", "2️⃣", "1️⃣"]) world.react(question, ANA, key);
    await world.features.callbackSender.idle();
    expect(receiver.requests).toMatchObject([
      { method: "PUT", url: "/door", headers: { "x-key": "k" }, body: '{"a": 1}' },
    ]);
  });

  test("the short form reads back any quoted value", () => {
    const value = fc.string({ unit: fc.constantFrom(...`a ,;="'é`), minLength: 1 });
    fc.assert(
      fc.property(value, value, fc.constantFrom('"', "'"), (label, body, mark) => {
        const quoted = (text) => mark + text.replaceAll(mark, `\\${mark}`) + mark;
        const text = `HTTP, ${quoted(label)} , u, headers.X-Key=k, body=${quoted(body)}, clear=yes;`;
        const action = { action: "http", label, url: "u", headers: { "X-Key": "k" }, body, clear: true };
        expect(readActions(text + text)).toEqual([action, action]);
      }),
    );
  });
});

test.each([
  ["POST /door", { priority: "9" }, 40007, "priority"],
  ["POST /door", { title: "Caf\xe9" }, 40000, "title header is not UTF-8"],
  ["POST /door", { actions: "view, Open" }, 40018, "url: required"],
  ["POST /door", { actions: 'copy, "Open, x' }, 40018, "quote"],
  ["POST /door", { up: "1" }, 40000, "UnifiedPush"],
  ["POST /door", { authorization: "Bearer wrong" }, 40101, "Unknown token"],
  ["POST /a.b", {}, 40401, "topic: expected"],
  ["GET /door/json", {}, 40401, "publications only"],
])("%s with %o is refused in ntfy's shape", async (line, headers, code, cause) => {
  const http = Math.floor(code / 100);
  const expected = { status: http, code, http, error: expect.stringContaining(cause) };
  expect(await call(line, undefined, headers)).toEqual(expected);
  expect(world.deliver()).toEqual([]);
});

test.each(["POST /v1/nudge", "POST /hooks/slak", "POST /v1", "DELETE /v1/nudges"])(
  "%s, a mistyped path of our own, is no topic",
  async (line) => {
    expect(await call(line, "Ring")).toMatchObject({ status: 404, error: { code: "not_found" } });
    expect(world.deliver()).toEqual([]);
  },
);

test.each(["", `/hooks/ntfy/${HOME}`])("the calls of a client's set-up work under %j", async (base) => {
  expect(await call(`GET ${base}/v1/health`)).toEqual({ status: 200, healthy: true });
  expect(await call(`GET ${base}/a,b/auth`)).toEqual({ status: 200, success: true });
  expect(await call(`POST ${base}/v1/account/token`, "{}")).toEqual({ status: 200, token: HOME });
  const { username, stats } = await call(`GET ${base}/v1/account`);
  expect([username, Object.keys(stats).length]).toEqual(["home", 10]);
});

describe("Gotify", () => {
  const anonymous = { authorization: "" };

  test.each([
    [`/hooks/gotify/${HOME}/message?token=Aaaaaaaaaaaaaaa`, anonymous],
    [`/hooks/gotify/message?token=${HOME}`, anonymous],
    ["/hooks/gotify/message", { ...anonymous, "x-gotify-key": HOME }],
    ["/hooks/gotify/message", {}],
  ])("takes JSON and both kinds of form at %s", async (url, headers) => {
    const fields = { title: "Backup", message: "*12* GB", priority: "8" };
    for (const body of [JSON.stringify(fields), String(new URLSearchParams(fields)), form(fields)]) {
      const answer = await call(`POST ${url}`, body, headers);
      expect(answer).toMatchObject({ ...fields, status: 200, id: expect.any(Number), appid: 1, priority: 8 });
      expect(world.deliver()).toMatchObject([{ priority: "urgent", markdown: "**Backup**\n\n\\*12\\* GB" }]);
    }
  });

  test.each([
    [undefined, undefined],
    [0, 0.1],
    [3, 0.3],
    [7, undefined],
    [9, 0.9],
    [11, 1],
  ])("priority %s is urgency %s", async (priority, urgency) => {
    await call("POST /hooks/gotify/message", { message: "x", priority });
    expect([...world.features.store.all()].map((nudge) => nudge.urgency)).toEqual([urgency]);
  });

  test("extras give Markdown, a link and a picture's address", async () => {
    const extras = {
      "client::display": { contentType: "text/markdown" },
      "client::notification": { click: { url: "https://a.org/" }, bigImageUrl: "https://a.org/i" },
    };
    await call("POST /hooks/gotify/message", { message: "*a*", extras });
    expect(texts()).toEqual(["*a*\n\n[Open](https://a.org/) · [Image](https://a.org/i)"]);
  });

  test("errors have its shape", async () => {
    expect(await call("POST /hooks/gotify/message", { title: "x" })).toEqual({
      status: 400,
      error: "Bad Request",
      errorCode: 400,
      errorDescription: "message: required",
    });
    expect(await call("POST /hooks/gotify/message", { message: "x" }, anonymous)).toMatchObject({
      errorCode: 401,
    });
  });
});
