/** Usage: node --expose-gc --import tsx bench/encryption.ts [messages] */
import { join } from "node:path";
import { openDatabase } from "../src/db/open.ts";
import { Device } from "../test/crypto/device.ts";
import { register, Synapse } from "../test/support/homeserver.ts";

const MESSAGES = Number(process.argv[2] ?? 100_000);
const MEGABYTE = 2 ** 20;

const synapse = await Synapse.start();
const db = openDatabase(join(synapse.folder, "bot.db"));
const bot = await Device.open(synapse, await register(synapse, "bot"), db);
const ana = await Device.open(synapse, await register(synapse, "ana"));
const id = await bot.createRoom({ encrypted: true, invite: [ana.id] });
const room = { id, members: [bot.id, ana.id], settings: {} };

const rows = [];
let started = performance.now();
for (let n = 1; n <= MESSAGES; n++) {
  const body = `Message ${n}`;
  const content = await bot.encryption.encrypt(room, "m.room.message", { msgtype: "m.text", body });
  const echo = { type: "m.room.encrypted", event_id: `$${n}`, sender: bot.id, origin_server_ts: n, content };
  if ((await bot.encryption.decrypt(id, echo))?.content.body !== body)
    throw new Error(`${body} is unreadable`);
  if (n % (MESSAGES / 10) > 0) continue;
  const milliseconds = (performance.now() - started) / (MESSAGES / 10);
  globalThis.gc?.();
  const { heapUsed, external } = process.memoryUsage();
  rows.push({
    messages: n,
    "ms each": +milliseconds.toFixed(1),
    "JavaScript MB": Math.round(heapUsed / MEGABYTE),
    "WebAssembly and buffers MB": Math.round(external / MEGABYTE),
  });
  started = performance.now();
}
console.table(rows);

await bot.close();
started = performance.now();
await Device.open(synapse, bot.account, db);
console.log(`Loading the keys again and publishing them took ${Math.round(performance.now() - started)} ms.`);
await synapse.close();
