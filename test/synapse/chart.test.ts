import { createDecipheriv } from "node:crypto";
import { expect, test } from "vitest";
import { EncryptedPerson } from "../support/encrypted-person.ts";
import { forThisTest, startBot } from "../support/fixtures.ts";
import { sharedHomeserver } from "../support/homeserver.ts";
import { Person } from "../support/person.ts";
import { expectOutcome, roomWith } from "../support/steps.ts";

const PNG = "\x89PNG";

/** Ana rates one nudge in a new room, and asks for the chart. */
async function chartFor(ana: Person, encrypted: boolean) {
  forThisTest(ana);
  const bot = await startBot(sharedHomeserver(), { admins: [ana.id] });
  const room = await roomWith(bot, ana, { is_direct: true, encrypted });
  const nudge = await bot.nudge(room, "Rain at five", { action_class: "weather" });
  await ana.react(room, (await bot.delivered(nudge.id)).event_id, "👍");
  await expectOutcome(bot, nudge, "accepted");
  await ana.say(room, "!stats chart");
  return ana.waitForMessage(room, ({ content }) => content.msgtype === "m.image");
}

async function download({ server, account }: Person, uri: unknown): Promise<Buffer> {
  const path = `/_matrix/client/v1/media/download/${String(uri).replace("mxc://", "")}`;
  const response = await fetch(server.url + path, {
    headers: { authorization: `Bearer ${account.accessToken}` },
  });
  expect(response.status).toBe(200);
  return Buffer.from(await response.arrayBuffer());
}

test("!stats chart posts a picture in the room", async () => {
  const ana = await Person.register(sharedHomeserver(), "ana");
  const { content } = await chartFor(ana, false);
  const png = await download(ana, content.url);
  expect(png.toString("latin1", 0, 4)).toBe(PNG);
  expect(content.info).toMatchObject({ w: png.readUInt32BE(16), h: png.readUInt32BE(20), size: png.length });
});

test("in an encrypted room, the homeserver never sees the picture", async () => {
  const ana = await EncryptedPerson.register(sharedHomeserver(), "ana");
  const { content, encrypted } = await chartFor(ana, true);
  expect(encrypted).toBe(true);
  expect(content.url).toBeUndefined();
  const { url, key, iv } = content.file as { url: string; key: { k: string }; iv: string };
  const stored = await download(ana, url);
  expect(stored.toString("latin1", 0, 4)).not.toBe(PNG);
  const decipher = createDecipheriv(
    "aes-256-ctr",
    Buffer.from(key.k, "base64url"),
    Buffer.from(iv, "base64"),
  );
  expect(decipher.update(stored).toString("latin1", 0, 4)).toBe(PNG);
});
