import { Agents } from "./agents/agents.ts";
import { SequenceProposer } from "./agents/from-sequences.ts";
import { SequenceLog } from "./agents/sequences.ts";
import type { Log } from "./base/log.ts";
import type { Clock } from "./base/time/clock.ts";
import { Callbacks, tellOfLoss } from "./callbacks/callbacks.ts";
import { Feed } from "./callbacks/feed.ts";
import { reportToFeed } from "./callbacks/reporter.ts";
import { CallbackSender } from "./callbacks/sender.ts";
import type { Config } from "./config/schema.ts";
import type { Db } from "./db/db.ts";
import { StorageWatch } from "./db/storage-watch.ts";
import type { Feature } from "./feature.ts";
import { Answers } from "./feedback/answers.ts";
import { BareAnswers } from "./feedback/bare-answers.ts";
import { createClassifier } from "./feedback/classify.ts";
import { Feedback } from "./feedback/feedback.ts";
import { Signals } from "./feedback/signals.ts";
import { Gate } from "./gate/gate.ts";
import { Cooldowns } from "./jobs/cooldowns.ts";
import { Jobs } from "./jobs/jobs.ts";
import { Scheduler } from "./jobs/scheduler.ts";
import { RestorePoint } from "./matrix/restore-point.ts";
import { Rooms } from "./matrix/rooms/rooms.ts";
import { Outbox } from "./matrix/send/outbox.ts";
import { MessageComposer } from "./messages/composer.ts";
import { Messages } from "./messages/messages.ts";
import { Notices } from "./messages/notices.ts";
import { Alerts } from "./nudges/alerts/alerts.ts";
import { AttachmentStore } from "./nudges/attachments/attachment-store.ts";
import { FileMessages } from "./nudges/attachments/file-messages.ts";
import { Deliveries } from "./nudges/deliveries/deliveries.ts";
import { Lifecycle } from "./nudges/deliveries/lifecycle.ts";
import { Release } from "./nudges/deliveries/release.ts";
import { Router } from "./nudges/deliveries/router.ts";
import { Snoozes } from "./nudges/deliveries/snoozes.ts";
import { Waiters } from "./nudges/deliveries/waiters.ts";
import { History } from "./nudges/history/history.ts";
import { Spared } from "./nudges/history/spared.ts";
import { Tallies } from "./nudges/history/tallies.ts";
import { Logbook } from "./nudges/logbook.ts";
import { Lookup } from "./nudges/lookup.ts";
import { Nudges } from "./nudges/nudges.ts";
import { Arrivals } from "./nudges/sending/arrivals.ts";
import { Folding } from "./nudges/sending/folding.ts";
import { LastCheck } from "./nudges/sending/last-check.ts";
import { NudgeMessages } from "./nudges/sending/nudge-messages.ts";
import { Posting } from "./nudges/sending/posting.ts";
import { DeliveryRecovery } from "./nudges/sending/recovery.ts";
import { NudgeStore } from "./nudges/store.ts";
import { Amendments } from "./nudges/updates/amendments.ts";
import { Replacements } from "./nudges/updates/replacements.ts";
import { Tags } from "./nudges/updates/tags.ts";
import { Withdrawals } from "./nudges/updates/withdrawals.ts";
import { Erasures } from "./people/erasures.ts";
import { Forgetting } from "./people/forgetting.ts";
import { Preferences } from "./people/preferences.ts";
import { Escalations } from "./questions/escalations.ts";
import { OpenNudges } from "./questions/open-nudges.ts";
import { Repeats } from "./questions/repeats.ts";
import { Responses } from "./questions/responses.ts";
import { Offers } from "./reminders/offers.ts";
import { Reminders } from "./reminders/reminders.ts";
import { Decisions } from "./rules/decisions.ts";
import { Directives } from "./rules/directives.ts";
import { FeedbackProposer } from "./rules/mining/from-feedback.ts";
import { Mutes } from "./rules/mutes.ts";
import { ProposalMessages } from "./rules/proposal-messages.ts";
import { Proposals } from "./rules/proposals.ts";
import { DirectiveStore } from "./rules/store.ts";
import { Choices } from "./skills/choices.ts";
import { Routines } from "./skills/routines.ts";
import { Skills } from "./skills/skills.ts";
import { Stats } from "./stats/stats.ts";
import { TokenRegistry } from "./tokens/registry.ts";
import { Recovery } from "./transfer/backup/recovery.ts";

export interface Basics {
  db: Db;
  clock: Clock;
  config: Config;
  log: Log;
}

/** What every feature stands on: jobs, rooms, the outbox and people's preferences. */
function wireFoundation(given: Basics) {
  const { db, clock, config, log } = given;
  const jobs = new Jobs({ db, clock });
  const cooldowns = new Cooldowns({ clock, jobs });
  const outbox = new Outbox({ db, clock });
  return {
    ...given,
    jobs,
    cooldowns,
    outbox,
    storage: new StorageWatch({ db, log }),
    restorePoint: new RestorePoint({ db, clock }),
    rooms: new Rooms({ db, botId: config.matrix.user_id, bridges: config.bridges }),
    messages: new Messages({ db, outbox }),
    notices: new Notices({ db, clock, config, jobs, cooldowns, outbox }),
    preferences: new Preferences({ db, config }),
    erasures: new Erasures(db),
  };
}

/** The records of nudges, and the gate that learns from them. */
function wireGate(given: ReturnType<typeof wireFoundation>) {
  const { db, clock, config, jobs, preferences, erasures } = given;
  const store = new NudgeStore(db);
  const deliveries = new Deliveries({ db, clock, jobs, store });
  const history = new History({ db, deliveries, erasures });
  const rules = new DirectiveStore({ db });
  const gate = new Gate({
    db,
    config,
    preferences,
    verdicts: (recipient, limit, after) => history.verdicts(recipient, limit, after),
    rules: (candidate) => rules.rulesFor(candidate),
  });
  history.onVerdict((recipient, at) => gate.invalidate(recipient, at));
  const stats = new Stats(new Tallies(db));
  return { ...given, store, deliveries, history, rules, gate, stats, spared: new Spared(db) };
}

/** A nudge's way from its sender to its room. */
function wireNudges(given: ReturnType<typeof wireGate>) {
  const router = new Router(given);
  const folding = new Folding(given);
  const posting = new Posting({ ...given, folding });
  const lastCheck = new LastCheck({ ...given, router });
  const arrivals = new Arrivals(given);
  const lookup = new Lookup(given);
  const snoozes = new Snoozes({ ...given, posting });
  const release = new Release({ ...given, router, posting });
  const attachments = new AttachmentStore(given);
  const tags = new Tags(given);
  const withdrawals = new Withdrawals({ ...given, posting, snoozes, tags });
  const replacements = new Replacements({ ...given, lookup, posting, tags, withdrawals });
  const nudges = new Nudges({ ...given, router, posting, snoozes, attachments, replacements });
  return {
    ...given,
    router,
    posting,
    attachments,
    tags,
    withdrawals,
    replacements,
    amendments: new Amendments({ ...given, posting, nudges }),
    fileMessages: new FileMessages({ ...given, lookup, nudges, attachments }),
    folding,
    lookup,
    snoozes,
    release,
    nudges,
    lifecycle: new Lifecycle({ ...given, posting, arrivals, release }),
    nudgeMessages: new NudgeMessages({ ...given, lookup, lastCheck, posting, arrivals }),
    deliveryRecovery: new DeliveryRecovery({ ...given, arrivals, snoozes }),
    logbook: new Logbook({ ...given, arrivals }),
    waiters: new Waiters(given),
    tokens: new TokenRegistry({ ...given, nudges }),
    alerts: new Alerts({ ...given, nudges, lookup, snoozes }),
    reminders: new Reminders({ ...given, nudges }),
  };
}

/** Nudges that wait for an answer or an acknowledgement. */
function wireQuestions(given: ReturnType<typeof wireNudges>) {
  const responses = new Responses(given);
  return {
    ...given,
    responses,
    offers: new Offers({ ...given, responses }),
    openNudges: new OpenNudges(given),
    repeats: new Repeats(given),
    escalations: new Escalations(given),
  };
}

/** What people make of nudges: their ratings and answers. */
function wireFeedback(given: ReturnType<typeof wireQuestions>) {
  const signals = new Signals(given);
  const classify = createClassifier(given.config.feedback.words);
  const answers = new Answers({ ...given, classify });
  const bareAnswers = new BareAnswers(given);
  const feedback = new Feedback({ ...given, signals, classify, answers, bareAnswers });
  return { ...given, signals, answers, bareAnswers, feedback };
}

/** Rules, and the proposals that follow from ratings. */
function wireRules(given: ReturnType<typeof wireFeedback>) {
  const withRules = { ...given, store: given.rules };
  const decisions = new Decisions(withRules);
  const proposalMessages = new ProposalMessages({ ...withRules, decisions });
  const proposals = new Proposals({ ...withRules, messages: proposalMessages });
  const proposer = new FeedbackProposer({ ...withRules, proposals });
  const directives = new Directives({ ...withRules, decisions, proposals, proposer });
  return { ...given, proposalMessages, proposals, directives, mutes: new Mutes({ ...withRules, decisions }) };
}

/** What senders hear back: the feed of events, and callbacks. */
function wireCallbacks(given: ReturnType<typeof wireRules>) {
  const feed = new Feed(given);
  reportToFeed({ ...given, feed });
  const callbackSender = new CallbackSender({ ...given, onGiveUp: (...loss) => tellOfLoss(given, ...loss) });
  return { ...given, feed, callbackSender, callbacks: new Callbacks({ ...given, feed, callbackSender }) };
}

/** What agents work from: their habits and their skills. */
function wireAgents(given: ReturnType<typeof wireCallbacks>) {
  const sequences = new SequenceLog(given);
  const proposer = new SequenceProposer({ ...given, store: given.rules, sequences });
  const choices = new Choices(given.db, given.config.skills.disabled);
  const skills = new Skills({ ...given, choices });
  const agents = new Agents({ ...given, sequences, proposer });
  return { ...given, sequences, choices, skills, agents, routines: new Routines({ ...given, skills }) };
}

export type Features = ReturnType<typeof createFeatures>;

/**
 * Every feature, wired to the others. None of them needs a network, and making them writes nothing. Each stage sees
 * only what the stages before it made, so a wrong order fails the type checker.
 */
export function createFeatures(basics: Basics) {
  const sending = wireNudges(wireGate(wireFoundation(basics)));
  const parts = wireAgents(wireCallbacks(wireRules(wireFeedback(wireQuestions(sending)))));
  const { nudgeMessages: own, proposalMessages } = parts;
  const composer = new MessageComposer({
    ...parts,
    kinds: {
      nudge: own,
      digest: own,
      fold: own,
      repeat: own,
      update: own,
      file: parts.fileMessages,
      proposal: proposalMessages,
    },
  });
  // In the order in which they hear of an event, forget a person and export. A reminder is imported by its
  // person's clock, so preferences come before reminders.
  const features: Feature[] = [
    parts.cooldowns,
    composer,
    parts.withdrawals,
    parts.replacements,
    parts.fileMessages,
    parts.notices,
    parts.escalations,
    new Recovery(parts),
    parts.lifecycle,
    parts.folding,
    parts.snoozes,
    parts.nudges,
    parts.alerts,
    parts.tokens,
    parts.responses,
    parts.openNudges,
    parts.repeats,
    parts.feedback,
    parts.feed,
    parts.callbackSender,
    parts.gate,
    parts.preferences,
    parts.choices,
    parts.routines,
    parts.reminders,
    parts.offers,
    proposalMessages,
    parts.directives,
    parts.mutes,
    parts.agents,
  ];
  const forgetting = new Forgetting({ ...parts, features });
  const all: Feature[] = [...features, forgetting];
  const scheduler = new Scheduler({ ...parts, kinds: Object.assign({}, ...all.map(({ jobs }) => jobs)) });
  return { ...parts, forgetting, composer, scheduler, all };
}
