import { DAY, HOUR } from "../../src/base/clock.ts";
import { configSchema } from "../../src/config/schema.ts";
import { openDatabase } from "../../src/db/open.ts";
import { Directives } from "../../src/directives/directives.ts";
import { DirectiveStore } from "../../src/directives/store.ts";
import { ordinaryNudge } from "../../src/gate/candidate.ts";
import { Gate } from "../../src/gate/gate.ts";
import { Preferences } from "../../src/gate/preferences.ts";
import { Outbox } from "../../src/matrix/outbox.ts";
import { Rooms } from "../../src/matrix/rooms.ts";

export const ANA = "@ana:example.org";

const config = {
  ...configSchema.parse({
    matrix: { homeserver: "http://127.0.0.1:8008", user_id: "@bot:example.org", password: "secret" },
    admins: [ANA],
  }),
  timezone: "UTC",
};

/** Directives with the real gate and outbox, on a manual clock, over ratings that the caller supplies. */
export class Stage {
  now = Date.UTC(2027, 0, 4);
  readonly clock = () => this.now;
  readonly db = openDatabase(":memory:");
  readonly store = new DirectiveStore({ db: this.db });
  readonly outbox = new Outbox({ db: this.db, clock: this.clock });
  readonly preferences = new Preferences({ db: this.db, config });
  readonly #ratings = new Map();
  #changed = (_recipient) => {};
  readonly history = {
    ratings: (recipient, limit) => (this.#ratings.get(recipient) ?? []).slice(-limit),
    recipients: () => [...this.#ratings.keys()],
    onChange: (listener) => {
      this.#changed = listener;
    },
  };
  readonly gate = new Gate({
    db: this.db,
    config,
    preferences: this.preferences,
    ratings: this.history.ratings,
    rules: (recipient, room, actionClass) => this.store.rulesFor(recipient, room, actionClass),
  });
  readonly directives = new Directives({
    ...this,
    config,
    release: { rejudge: () => {} },
    rooms: new Rooms({ db: this.db, botId: config.matrix.user_id }),
  });

  tick() {
    this.db.transaction(() => this.directives.runDue());
  }

  /** Moves on to the next time that the clock shows this hour. */
  advanceTo(hour) {
    const today = Math.floor(this.now / DAY) * DAY + hour * HOUR;
    this.now = today > this.now ? today : today + DAY;
  }

  rate(recipient, actionClass, outcome, fromDigest = false) {
    const ratings = this.#ratings.get(recipient) ?? [];
    this.#ratings.set(recipient, [...ratings, { at: this.now, actionClass, outcome, fromDigest }]);
    this.gate.invalidate(recipient);
    this.#changed(recipient);
  }

  /** Puts an ordinary nudge through the gate, as the nudges do. */
  offer(recipient, actionClass, deferred = false) {
    const candidate = { ...ordinaryNudge(recipient, actionClass), deferred };
    const judgement = this.gate.judge(candidate, this.now);
    this.gate.record(candidate, judgement, this.now);
    return judgement;
  }
}
