import { describe, expect, test } from "vitest";
import { DAY, HOUR } from "../../src/base/time/clock.ts";
import { AttachmentStore } from "../../src/nudges/attachments/attachment-store.ts";
import { describeFile } from "../../src/nudges/attachments/describe-file.ts";
import { jpeg, png } from "../support/pictures.ts";
import { ANA, secretOf, World } from "../support/world.ts";
import { exportOf, fileOf, importInto } from "../transfer/files.ts";

const PICTURE = png(4, 3);
const file = (name, data = PICTURE) => ({ name, data: Buffer.from(data).toString("base64") });
const door = { text: "Someone is at the door", attachments: [file("door.png")] };
const stored = (world) => world.db.sql("SELECT count(*) FROM attachments").pluck().get();
const later = (world) => new Date(world.now + HOUR).toISOString();

/** The bytes that the Matrix layer would upload for what waits. */
function uploads({ features: { outbox, fileMessages } }) {
  return outbox.waiting().map(({ messageId }) => fileMessages.fileOf(messageId)?.read());
}

test.each([
  ["door.png", PICTURE, { name: "door.png", type: "image/png", width: 4, height: 3 }],
  ["", PICTURE, { name: "attachment.png", type: "image/png", width: 4, height: 3 }],
  ["wrong.gif", jpeg(40, 30, 1), { name: "wrong.gif", type: "image/jpeg", width: 40, height: 30 }],
  ["upright.jpg", jpeg(40, 30, 6), { name: "upright.jpg", type: "image/jpeg", width: 30, height: 40 }],
  ["cut.png", PICTURE.subarray(0, 14), { name: "cut.png", type: "image/png" }],
  ["../../etc/report.pdf", Buffer.from("%PDF"), { name: "report.pdf", type: "application/pdf" }],
  ["C:\\a\u202etxt.\nbin2", Buffer.from("x"), { name: "atxt.bin2", type: "application/octet-stream" }],
])("the file %j is described by its bytes, then its name", (name, data, expected) => {
  expect(describeFile({ name, data })).toEqual({ ...expected, size: data.length });
});

describe("a file", () => {
  test("follows its text, and a reaction to it rates the nudge", async () => {
    const world = new World();
    const nudge = await world.post(door);
    expect(world.deliver()).toMatchObject([{ markdown: door.text }]);
    expect(uploads(world)).toEqual([PICTURE]);
    const [picture] = world.deliver();
    expect(picture.file).toMatchObject({ name: "door.png", width: 4, height: 3 });
    expect((await world.read(nudge)).event_id).toBe(world.sent[0].id);
    world.react(picture, ANA, "👍");
    expect(world.outcome(nudge)).toBe("accepted");
    expect(world.deliver()).toEqual([]);
  });

  test("comes in a multipart request too, whose fields keep their types", async () => {
    const world = new World();
    const payload = new FormData();
    const fields = { text: "42", action_class: "door", urgency: "1", tag: "7", dry_run: "false" };
    for (const [name, value] of Object.entries(fields)) payload.set(name, value);
    payload.append("file", new Blob([PICTURE]), "tür.png");
    payload.append("file", new Blob(["a log"]), "out.txt");
    const headers = { authorization: `Bearer ${secretOf("home")}` };
    const answer = await world.interfaces.server.inject({
      method: "POST",
      url: "/v1/nudges",
      headers,
      payload,
    });
    expect(answer.json()).toMatchObject({ text: "42" });
    expect(world.deliver()).toMatchObject([{ priority: "urgent" }]);
    expect(uploads(world)).toEqual([PICTURE, Buffer.from("a log")]);
    expect(world.deliver().map(({ file }) => file.name)).toEqual(["tür.png", "out.txt"]);
  });

  test("survives a hold and a restart, and follows its digest", async () => {
    const world = new World();
    world.ask(world.dm(ANA), ANA, "!directives add digest weather");
    expect(await world.post(door)).toMatchObject({ decision: "digest" });
    world.restart();
    expect(world.pass(DAY)).toMatchObject([{ markdown: expect.stringContaining("Digest") }]);
    expect(uploads(world)).toEqual([PICTURE]);
    world.fail("it is too large");
    expect(world.deliver()).toMatchObject([
      { markdown: "*The file door.png could not be sent: it is too large.*" },
    ]);
  });

  test("that cannot be sent is named in the text", async () => {
    const world = new World();
    const nudge = await world.nudge(door);
    world.fail("it is too large");
    const markdown = `${door.text}\n\n*The file door.png could not be sent: it is too large.*`;
    expect(world.deliver()).toMatchObject([{ markdown, replaces: nudge.event_id }]);
    expect(world.outcome(nudge)).toBe("pending");
  });

  test("is stored and sent once when its request is repeated with a key", async () => {
    const world = new World();
    await world.post({ ...door, key: "ring-1" });
    await world.post({ ...door, key: "ring-1" });
    await world.post({ ...door, dry_run: true });
    expect(stored(world)).toBe(1);
  });

  test.each([
    ["with the text", (world) => world.pass(2 * DAY) && world.pass(31 * DAY)],
    ["by its sender", (world, { id }) => world.call("DELETE", `/v1/nudges/${id}`)],
    ["by !forget", (world) => world.ask(world.dm(ANA), ANA, "!forget confirm") && world.pass(HOUR)],
  ])("is erased %s", async (_how, erase) => {
    const world = new World();
    const nudge = await world.nudge(door);
    world.deliver();
    expect(stored(world)).toBe(1);
    await erase(world, nudge);
    expect(stored(world)).toBe(0);
    expect(JSON.stringify(world.db.sql("SELECT * FROM nudges").all())).not.toContain("door.png");
  });
});

test.each([
  [[{ name: "a", data: "/tmp/door.png" }], 400, "attachments.0.data: expected the file's content in base64"],
  [[{ name: "a" }], 400, "attachments.0.data"],
  [[file("a", "")], 400, "attachments.0: the file is empty"],
  [Array(11).fill(file("a")), 400, "at most 10 files"],
  [[file("a", Buffer.alloc(15 * 2 ** 20 + 1))], 413, "at most 15 MiB"],
])("bad files are refused with the cause (%#)", async (attachments, status, message) => {
  const world = new World();
  const answer = await world.call("POST", "/v1/nudges", { ...door, action_class: "door", attachments });
  expect(answer).toMatchObject({ status, body: { error: { message: expect.stringContaining(message) } } });
  expect(world.deliver()).toEqual([]);
});

test("a full store drops files that were delivered, never those that wait or another token's", async () => {
  const world = new World();
  const attachments = new AttachmentStore(world.features, 2 * PICTURE.length);
  const attach = async (fields, token) => {
    const { nudge } = world.features.lookup.byId((await world.post(fields, token)).id);
    return attachments.attach(nudge, [{ name: "door.png", data: PICTURE }]);
  };
  const others = await attach({}, "other");
  const waiting = await attach({ send_at: later(world) });
  const delivered = await attach({});
  while (world.deliver().length > 0);
  const newer = await attach({ send_at: later(world) });
  const last = await attach({});
  expect([others, waiting, delivered, newer, last].map((each) => attachments.read(each, 0))).toEqual([
    PICTURE,
    PICTURE,
    undefined,
    PICTURE,
    undefined,
  ]);
  expect(world.deliver()[0].markdown).toContain("The file door.png could not be sent");
});

test("a nudge that waits keeps its file and its tag through an export", async () => {
  const [from, to] = [new World(), new World()];
  await from.post({ ...door, send_at: later(from) });
  await from.post({ tag: "backup", text: "No backup", send_at: later(from) });
  importInto(to, fileOf(exportOf(from)));
  await to.post({ tag: "backup", send_at: new Date(to.now + DAY).toISOString() });
  expect(to.pass(HOUR)).toMatchObject([{ markdown: door.text }]);
  expect(uploads(to)).toEqual([PICTURE]);
});
