import { describe, expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../src/base/time/clock.ts";
import { png } from "../support/pictures.ts";
import { ANA, BEN, World } from "../support/world.ts";

const after = (world, wait) => new Date(world.now + wait).toISOString();
const patch = (world, { id }, changes, token) => world.call("PATCH", `/v1/nudges/${id}`, changes, token);
const remove = (world, { id }, token) => world.call("DELETE", `/v1/nudges/${id}`, undefined, token);
const texts = (messages) => messages.map(({ markdown }) => markdown);

/** Starts the send of the first message that waits, so that its content is frozen. */
function startSending(world) {
  const { outbox, composer } = world.features;
  const [queued] = outbox.waiting();
  outbox.prepare(queued, (id) => composer.compose(id));
  outbox.setProgress(queued.id, "unsure", world.dm(ANA));
}

describe("PATCH", () => {
  test("edits a delivered nudge in place, and the same text again sends nothing", async () => {
    const world = new World();
    const nudge = await world.nudge();
    expect(await patch(world, nudge, { text: "Rain at six" })).toMatchObject({
      status: 200,
      body: { text: "Rain at six" },
    });
    expect(world.deliver()).toMatchObject([{ markdown: "Rain at six", replaces: nudge.event_id }]);
    await patch(world, nudge, { text: "Rain at six" });
    expect(world.deliver()).toEqual([]);
  });

  test("changes the text and the time of one that waits", async () => {
    const world = new World();
    const nudge = await world.post();
    const send_at = after(world, HOUR);
    expect((await patch(world, nudge, { text: "Later", send_at })).body.due_at).toBe(send_at);
    expect(world.pass(HOUR - 1)).toEqual([]);
    expect(texts(world.pass(1))).toEqual(["Later"]);
  });

  test("refuses what cannot change, and then changes nothing", async () => {
    const world = new World();
    const delivered = await world.nudge();
    const expiring = await world.post({ send_at: after(world, HOUR), expires_at: after(world, 2 * HOUR) });
    const removed = await world.post();
    await remove(world, removed);
    const late = { text: "New", send_at: after(world, DAY) };
    expect((await patch(world, delivered, late)).status).toBe(409);
    expect((await patch(world, expiring, late)).status).toBe(400);
    expect((await patch(world, removed, { text: "New" })).status).toBe(409);
    expect((await patch(world, delivered, {})).status).toBe(400);
    expect((await patch(world, delivered, { urgency: 1 })).status).toBe(400);
    expect(texts(world.pass(HOUR))).toEqual(["Rain at five"]);
  });
});

describe("DELETE", () => {
  test.each([0, HOUR])("cancels a nudge that is due in %i ms", async (wait) => {
    const world = new World();
    const nudge = await world.post({ send_at: after(world, wait) });
    const cancelled = { status: 200, body: { outcome: "not_sent", reason_code: "removed", text: null } };
    expect(await remove(world, nudge)).toMatchObject(cancelled);
    expect(await remove(world, nudge)).toMatchObject(cancelled);
    expect(world.pass(DAY)).toEqual([]);
  });

  test("redacts a delivered one with its file, ends its snooze, and never counts it as ignored", async () => {
    const world = new World();
    const nudge = await world.nudge({ attachments: [{ name: "a.png", data: png(1, 1).toString("base64") }] });
    const [picture] = world.deliver();
    world.ask(nudge.room_id, ANA, "!snooze 1h", { replyTo: nudge.event_id });
    await remove(world, nudge);
    expect(world.deliver().map(({ redacts }) => redacts.event)).toEqual([nudge.event_id, picture.id]);
    expect(world.pass(3 * DAY)).toEqual([]);
    expect(await world.read(nudge)).toMatchObject({ outcome: "pending", reason_code: "removed" });
    expect(JSON.stringify(world.db.sql("SELECT * FROM nudges").all())).not.toContain("Rain");
  });

  test("edits it out of a fold, which the other nudges still need", async () => {
    const world = new World({ gate: { fold: true } });
    const posted = [];
    for (const text of ["A", "B", "C", "Secret", "Public"]) posted.push(await world.post({ text }));
    const fold = world.pass(MINUTE).at(-1);
    await remove(world, posted[3]);
    const [edit, ...more] = world.deliver();
    expect([edit.replaces, more]).toEqual([fold.id, []]);
    expect(edit.markdown).toMatch(/Removed by its sender.*Public/s);
    expect(edit.markdown).not.toContain("Secret");
  });

  test("takes down one that was on its way, as soon as it has arrived", async () => {
    const world = new World();
    const nudge = await world.post();
    startSending(world);
    await remove(world, nudge);
    const [arrived] = world.deliver();
    expect(world.deliver()).toMatchObject([{ redacts: { event: arrived.id } }]);
    expect(world.deliver()).toEqual([]);
  });
});

describe("a nudge with the tag of an older one", () => {
  test("is a dead man's switch: each takes the place and the time of the last", async () => {
    const world = new World();
    const ping = () => world.post({ tag: "backup", text: "No backup", send_at: after(world, 10 * MINUTE) });
    const first = await ping();
    for (let round = 0; round < 5; round++) {
      expect(world.pass(9 * MINUTE)).toEqual([]);
      await ping();
      world.restart();
    }
    expect(await world.read(first)).toMatchObject({ outcome: "not_sent", reason_code: "replaced" });
    expect(texts(world.pass(10 * MINUTE))).toEqual(["No backup"]);
    await ping();
    expect(world.pass(MINUTE)).toEqual([]);
  });

  test("notifies as a new message, and then the old one is marked", async () => {
    const world = new World();
    const old = await world.nudge({ tag: "door", text: "Open" });
    await world.post({ tag: "door", text: "Shut" });
    expect(world.deliver()).toMatchObject([{ markdown: "Shut", notify: true }]);
    expect(world.deliver()).toMatchObject([
      { markdown: "*Replaced by a newer message:*\n\nOpen", replaces: old.event_id },
    ]);
    world.say(old.room_id, ANA, "+");
    expect(world.outcome(old)).toBe("pending");
    await world.nudge({ tag: "door", text: "Open again" });
    expect(texts(world.deliver())).toEqual(["*Replaced by a newer message:*\n\nShut"]);
  });

  test("is an edit if it is quiet", async () => {
    const world = new World();
    const old = await world.nudge({ tag: "copy", text: "10%" });
    expect(await world.post({ tag: "copy", text: "50%", urgency: 0.3 })).toMatchObject({ id: old.id });
    await world.post({ tag: "copy", text: "90%", urgency: 0.1 });
    expect(world.deliver()).toMatchObject([{ markdown: "90%", replaces: old.event_id }]);
  });

  test("keeps the older one's place in the queue", async () => {
    const world = new World();
    await world.post({ tag: "door", text: "Open" });
    await world.post({ text: "Rain" });
    await world.post({ tag: "door", text: "Shut" });
    expect(texts(world.deliver())).toEqual(["Shut", "Rain"]);
  });

  test("still arrives when it comes faster than a flood is folded", async () => {
    const world = new World({ gate: { fold: true } });
    for (let percent = 1; percent <= 60; percent++) {
      await world.post({ tag: "copy", text: `${percent}%` });
      world.pass(1000);
    }
    const shown = texts(world.sent.filter(({ about }) => about));
    expect(shown).toEqual(["1%", "2%", "3%", "4%", "5%", "29%", "53%"]);
  });

  test("marks one that was on its way", async () => {
    const world = new World();
    await world.post({ tag: "door", text: "Open" });
    startSending(world);
    await world.post({ tag: "door", text: "Shut" });
    expect(texts(world.deliver())).toEqual(["Open", "Shut"]);
    expect(texts(world.deliver())).toEqual(["*Replaced by a newer message:*\n\nOpen"]);
  });

  test("replaces nothing when it is a repeat with the same key, or a dry run", async () => {
    const world = new World();
    const send_at = after(world, HOUR);
    await world.post({ tag: "t", key: "1", text: "One", send_at });
    await world.post({ tag: "t", key: "2", text: "Two", send_at });
    await world.post({ tag: "t", key: "1", text: "One", send_at });
    await world.post({ tag: "t", text: "Three", dry_run: true });
    expect(texts(world.pass(HOUR))).toEqual(["Two"]);
  });
});

describe("only its own token changes a nudge", () => {
  test.each(["other", "root", "narrow"])("%s can neither edit, remove nor replace it", async (token) => {
    const world = new World();
    const nudge = await world.nudge({ tag: "door" });
    expect((await patch(world, nudge, { text: "Mine" }, token)).status).toBe(404);
    expect((await remove(world, nudge, token)).status).toBe(404);
    for (const tag of ["door", nudge.id]) await world.nudge({ tag, text: "Mine", urgency: 0.1 }, token);
    expect(world.deliver()).toEqual([]);
    expect(await world.read(nudge)).toEqual(nudge);
  });

  test("a tag counts for one recipient", async () => {
    const world = new World();
    const nudge = await world.nudge({ tag: "door" });
    await world.nudge({ tag: "door", to: BEN });
    expect(world.deliver()).toEqual([]);
    expect(await world.read(nudge)).toEqual(nudge);
  });
});

describe("a quiet nudge with the tag of a delivered one", () => {
  const quiet = { tag: "backup", urgency: 0.1 };

  test("keeps its key, so that a retry does not undo a later one", async () => {
    const world = new World();
    for (const step of ["10%", "50%", "90%"]) await world.nudge({ ...quiet, text: step, key: step });
    world.deliver();
    await world.post({ ...quiet, text: "50%", key: "50%" });
    expect(world.deliver()).toEqual([]);
  });

  test("is stopped by a mute of its own class", async () => {
    const world = new World();
    await world.nudge(quiet);
    world.ask(world.dm(ANA), ANA, "!mute ads");
    expect(await world.post({ ...quiet, text: "Sale", action_class: "ads" })).toMatchObject({
      decision: "suppress",
    });
    expect(world.deliver()).toEqual([]);
  });
});
