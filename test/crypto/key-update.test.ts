import { expect, test } from "vitest";
import { keysInSync, keysInTransaction } from "../../src/matrix/crypto/key-update.ts";

test("a missing count of one-time keys means none in a sync, and no news in a transaction", () => {
  expect(keysInSync({ next_batch: "s1" }).oneTimeKeys).toEqual({ signed_curve25519: 0 });
  expect(keysInTransaction({ events: [] }, "@bot:x", "NEW").oneTimeKeys).toEqual({});
});

test("a Conduit homeserver, which sends null for its fallback keys, is understood", () => {
  const sync = { next_batch: "1", device_unused_fallback_key_types: null };
  expect(keysInSync(sync).unusedFallbackKeys).toBeUndefined();
});

test("what a transaction holds for the bot's earlier device is left out", () => {
  const message = (to_device_id) => ({
    type: "m.room.encrypted",
    sender: "@ana:x",
    to_user_id: "@bot:x",
    to_device_id,
  });
  const transaction = {
    "de.sorunome.msc2409.to_device": [message("OLD"), message("NEW")],
    "org.matrix.msc3202.device_lists": { changed: ["@ana:x"] },
    "org.matrix.msc3202.device_one_time_keys_count": {
      "@bot:x": { OLD: { signed_curve25519: 1 }, NEW: { signed_curve25519: 49 } },
    },
    "org.matrix.msc3202.device_unused_fallback_key_types": {
      "@bot:x": { OLD: [], NEW: ["signed_curve25519"] },
    },
  };
  expect(keysInTransaction(transaction, "@bot:x", "NEW")).toEqual({
    toDevice: [message("NEW")],
    changed: ["@ana:x"],
    oneTimeKeys: { signed_curve25519: 49 },
    unusedFallbackKeys: ["signed_curve25519"],
  });
});
