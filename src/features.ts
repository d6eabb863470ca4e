import type { Clock } from "./base/clock.ts";
import type { Log } from "./base/log.ts";
import type { Config } from "./config/schema.ts";
import { type Db, isStorageFailure } from "./db/db.ts";
import { StorageWatch } from "./db/storage-watch.ts";
import { Directives } from "./directives/directives.ts";
import { DirectiveStore } from "./directives/store.ts";
import { BareAnswers } from "./feedback/bare-answers.ts";
import { createClassifier } from "./feedback/classify.ts";
import { Feedback } from "./feedback/feedback.ts";
import { Signals } from "./feedback/signals.ts";
import { Stats } from "./feedback/stats.ts";
import { Gate } from "./gate/gate.ts";
import { Preferences } from "./gate/preferences.ts";
import type { MatrixEvent } from "./matrix/events.ts";
import { Outbox } from "./matrix/outbox.ts";
import { Rooms } from "./matrix/rooms.ts";
import { Alerts } from "./nudges/alerts.ts";
import { ClockWatch } from "./nudges/clock-watch.ts";
import { Delivery } from "./nudges/delivery.ts";
import { Digests } from "./nudges/digests.ts";
import { Forgetting } from "./nudges/forgetting.ts";
import { History } from "./nudges/history.ts";
import { Logbook } from "./nudges/logbook.ts";
import { Notices } from "./nudges/notices.ts";
import { Nudges } from "./nudges/nudges.ts";
import { Release } from "./nudges/release.ts";
import { Reminders } from "./nudges/reminders.ts";
import { Router } from "./nudges/router.ts";
import { NudgeStore } from "./nudges/store.ts";
import { Waiters } from "./nudges/waiters.ts";
import { Routines } from "./skills/routines.ts";
import { Skills } from "./skills/skills.ts";
import { Recovery } from "./transfer/backup/recovery.ts";

interface Basics {
  db: Db;
  clock: Clock;
  config: Config;
  log: Log;
}

/** Every feature, wired to the others. None of them needs a network. */
export class Features {
  readonly db: Db;
  readonly clock: Clock;
  readonly config: Config;
  readonly log: Log;

  readonly storage: StorageWatch;
  readonly rooms: Rooms;
  readonly outbox: Outbox;
  readonly store: NudgeStore;
  readonly history: History;
  readonly preferences: Preferences;
  readonly rules: DirectiveStore;
  readonly gate: Gate;
  readonly notices: Notices;
  readonly router: Router;
  readonly nudges: Nudges;
  readonly digests: Digests;
  readonly release: Release;
  readonly delivery: Delivery;
  readonly logbook: Logbook;
  readonly reminders: Reminders;
  readonly clockWatch: ClockWatch;
  readonly alerts: Alerts;
  readonly waiters: Waiters;
  readonly feedback: Feedback;
  readonly stats: Stats;
  readonly directives: Directives;
  readonly skills: Skills;
  readonly routines: Routines;
  readonly forgetting: Forgetting;
  readonly recovery: Recovery;

  /** Each part names the others that it needs in its constructor's type, and is made after them. */
  constructor({ db, clock, config, log }: Basics) {
    this.db = db;
    this.clock = clock;
    this.config = config;
    this.log = log;
    this.storage = new StorageWatch(this);
    this.rooms = new Rooms({ db, botId: config.matrix.user_id });
    this.outbox = new Outbox(this);

    this.store = new NudgeStore(this);
    this.history = new History(this);
    this.preferences = new Preferences(this);
    this.rules = new DirectiveStore(this);
    this.gate = new Gate({
      db,
      config,
      preferences: this.preferences,
      ratings: (recipient, limit) => this.history.ratings(recipient, limit),
      rules: (recipient, room, actionClass) => this.rules.rulesFor(recipient, room, actionClass),
    });
    this.history.onChange((recipient) => this.gate.invalidate(recipient));

    this.notices = new Notices(this);
    this.router = new Router(this);
    this.nudges = new Nudges(this);
    this.digests = new Digests(this);
    this.release = new Release(this);
    this.delivery = new Delivery(this);
    this.logbook = new Logbook(this);
    this.reminders = new Reminders({ ...this, submit: (draft) => this.nudges.submit(draft) });
    this.clockWatch = new ClockWatch(this);
    this.alerts = new Alerts(this);
    this.waiters = new Waiters(this);

    this.stats = new Stats(this);
    this.feedback = new Feedback({
      ...this,
      signals: new Signals(this),
      bareAnswers: new BareAnswers(this),
      classify: createClassifier(config.feedback.words),
    });

    this.directives = new Directives({ ...this, store: this.rules });

    this.skills = new Skills(this);
    this.routines = new Routines(this);
    this.forgetting = new Forgetting(this);
    this.recovery = new Recovery(this);
  }

  /** Inside the transaction that records the event as handled. A command is no answer to a nudge. */
  handle(event: MatrixEvent, isCommand: boolean): void {
    this.recovery.handle(event);
    this.delivery.handle(event);
    this.feedback.handle(event, isCommand);
    this.preferences.handle(event);
    this.gate.handle(event);
    this.reminders.handle(event);
    if (!isCommand) this.directives.handle(event);
  }

  /** Does the work whose time has come. Each part has its own transaction, so that one failing stops no other. */
  runDue(): void {
    const { storage, clockWatch, reminders, routines, release, delivery, alerts, directives, notices } = this;
    const timed = [
      clockWatch,
      reminders,
      routines,
      release,
      delivery,
      alerts,
      directives,
      notices,
      this.forgetting,
    ];
    for (const part of [storage, ...(this.recovery.isPending() ? [] : timed)]) {
      try {
        this.db.transaction(() => part.runDue());
      } catch (err) {
        // The storage watch has logged that once.
        if (isStorageFailure(err)) continue;
        this.log.error({ err, part: part.constructor.name }, "Timed work failed, and will be tried again");
      }
    }
  }
}
