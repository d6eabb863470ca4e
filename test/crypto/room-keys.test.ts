import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../../src/db/open.ts";
import { Encryption } from "../../src/matrix/crypto/encryption.ts";

const BOT = "@bot:here.test";

/** The test homeserver does not federate, so the answer about other servers is scripted. */
async function withServersDown(down: Set<string>) {
  const encryption = await Encryption.open({
    db: openDatabase(":memory:"),
    log: pino({ level: "silent" }),
    userId: BOT,
    deviceId: "DEVICE",
    request: async () => ({
      device_keys: {},
      failures: Object.fromEntries([...down].map((name) => [name, {}])),
    }),
  });
  onTestFinished(() => encryption.close());
  return (...people) =>
    encryption.encrypt({ id: "!room:here.test", members: [BOT, ...people], settings: {} }, "m.room.message", {
      body: "Hi",
    });
}

test("a message waits while the keys of all its readers are out of reach", async () => {
  const down = new Set(["far.test:8448"]);
  const sendTo = await withServersDown(down);
  await expect(sendTo("@ana:far.test:8448")).rejects.toThrow("M_CONNECTION_FAILED");
  await expect(sendTo("@ana:far.test:8448")).rejects.toThrow("M_CONNECTION_FAILED");
  down.clear();
  expect(await sendTo("@ana:far.test:8448")).toHaveProperty("ciphertext");
});

test("one member's dead homeserver does not hold up a room", async () => {
  const sendTo = await withServersDown(new Set(["far.test"]));
  expect(await sendTo("@ana:far.test", "@ben:here.test")).toHaveProperty("ciphertext");
});
