import { setTimeout as sleep } from "node:timers/promises";

/** The first truthy result of `probe`. `what` completes "Gave up waiting for …". */
export async function until<Value>(
  what: string,
  probe: () => Value | Promise<Value>,
  timeout = 60_000,
): Promise<Exclude<NonNullable<Value>, false>> {
  const deadline = Date.now() + timeout;
  while (Date.now() < deadline) {
    const value = await probe();
    if (value) return value as Exclude<NonNullable<Value>, false>;
    await sleep(50);
  }
  throw new Error(`Gave up waiting for ${what}.`);
}
