import { expect, test } from "vitest";
import { Pace } from "../../src/matrix/wire/pace.ts";
import { Desk, ROOM } from "./wire-support.ts";

const message = (fields) => ({ to: ROOM, priority: "normal", markdown: "Hello", notify: true, ...fields });

test("a message can be revised or cancelled until a send is tried", () => {
  const { outbox } = new Desk().ledger;
  for (const ref of ["a", "b"]) outbox.enqueue(message({ ref }));

  expect([outbox.revise("a", '{"new": "text"}'), outbox.cancel("b")]).toEqual([true, true]);
  outbox.distrust();

  expect([outbox.revise("a", "Too late"), outbox.cancel("a")]).toEqual([false, false]);
  expect(outbox.waiting()).toMatchObject([{ message: { markdown: '{"new": "text"}' } }]);
  expect(outbox.depth()).toBe(1);
});

test("urgent messages go first, then answers, each in the order given", () => {
  const { outbox } = new Desk().ledger;
  for (const priority of ["normal", "answer", "urgent", "urgent"]) outbox.enqueue(message({ priority }));

  const order = [];
  for (let first = outbox.firstFor(ROOM); first; first = outbox.firstFor(ROOM)) {
    order.push(first.id);
    outbox.remove(first.id);
  }

  expect(order).toEqual([3, 4, 2, 1]);
});

test("a message that may have gone out does not count as expired", () => {
  const desk = new Desk();
  const { outbox, deliveries } = desk.ledger;
  for (const ref of ["unsure", "fresh"]) outbox.enqueue(message({ ref, expiresAt: desk.now + 1 }));
  outbox.setProgress(1, "unsure", ROOM);

  desk.now += 2;
  for (const { id } of outbox.expired(10)) deliveries.expire(id);

  expect(desk.heard).toMatchObject([{ kind: "failed", ref: "fresh", expired: true }]);
});

test("a message of several pages is delivered by its first, and cannot fail after that", () => {
  const desk = new Desk();
  const { outbox, deliveries } = desk.ledger;
  outbox.enqueue(message({ ref: "long" }));
  const [{ id, txn }] = outbox.waiting();

  for (const page of [0, 0, 1]) deliveries.confirm({ txn, page, last: false }, ROOM, `$page${page}`);
  expect(outbox.byId(id).pagesSent).toBe(2);
  deliveries.fail(id, "the bot is not in that room");

  expect(desk.heard).toEqual([{ kind: "delivered", ref: "long", room: ROOM, id: "$page0" }]);
});

test("after a 429, tap targets wait until five sends are left over for messages", () => {
  let now = 0;
  const pace = new Pace(() => now);
  expect(pace.hasSpare()).toBe(true);

  pace.limited(5000);
  expect([pace.pause(), pace.isPressed(), pace.hasSpare()]).toEqual([5000, true, false]);

  now = 30_000;
  expect(pace.hasSpare()).toBe(true);
  pace.sent();
  expect(pace.hasSpare()).toBe(false);
});
