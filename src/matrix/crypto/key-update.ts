import { z } from "zod";
import type { UserId } from "../../base/ids.ts";

const toDeviceEvents = z
  .array(z.looseObject({ type: z.string().catch(""), sender: z.string().catch("") }))
  .default([]);
const deviceLists = z.object({ changed: z.array(z.string()).default([]) }).prefault({});
const keyCounts = z.record(z.string(), z.number());
const algorithms = z.array(z.string());

/** What the homeserver tells a device about keys. */
export interface KeyUpdate {
  toDevice: z.output<typeof toDeviceEvents>;
  /** Users whose devices changed. */
  changed: string[];
  /** By algorithm. A missing one is unchanged. */
  oneTimeKeys: Record<string, number>;
  unusedFallbackKeys?: string[];
}

const sync = z.object({
  to_device: z.object({ events: toDeviceEvents }).prefault({}),
  device_lists: deviceLists,
  device_one_time_keys_count: keyCounts.default({}),
  // Conduit and its forks send null.
  device_unused_fallback_key_types: algorithms.nullish(),
});

export function keysInSync(response: unknown): KeyUpdate {
  const body = sync.parse(response);
  return {
    toDevice: body.to_device.events,
    changed: body.device_lists.changed,
    // In a sync, a missing count means that none is left.
    oneTimeKeys: { signed_curve25519: 0, ...body.device_one_time_keys_count },
    unusedFallbackKeys: body.device_unused_fallback_key_types ?? undefined,
  };
}

export function byUserAndDevice<Value extends z.ZodType>(
  value: Value,
): z.ZodType<Record<string, Record<string, z.output<Value>>>> {
  return z.record(z.string(), z.record(z.string(), value)).default({});
}

const transaction = z.object({
  "de.sorunome.msc2409.to_device": toDeviceEvents,
  "org.matrix.msc3202.device_lists": deviceLists,
  "org.matrix.msc3202.device_one_time_keys_count": byUserAndDevice(keyCounts),
  "org.matrix.msc3202.device_unused_fallback_key_types": byUserAndDevice(algorithms),
});

/** An appservice transaction speaks for every device in its namespace. This is one device's share. */
export function keysInTransaction(request: unknown, user: UserId, device: string): KeyUpdate {
  const body = transaction.parse(request);
  return {
    toDevice: body["de.sorunome.msc2409.to_device"].filter(
      (event) => event.to_user_id === user && event.to_device_id === device,
    ),
    changed: body["org.matrix.msc3202.device_lists"].changed,
    oneTimeKeys: body["org.matrix.msc3202.device_one_time_keys_count"][user]?.[device] ?? {},
    unusedFallbackKeys: body["org.matrix.msc3202.device_unused_fallback_key_types"][user]?.[device],
  };
}
