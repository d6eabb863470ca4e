import { randomUUID } from "node:crypto";
import { TEXT } from "../../support/history.ts";
import { type Case, times, untilShown } from "./case.ts";

interface Format extends Omit<Case, "prepare"> {
  path: string;
  headers?: Record<string, string>;
  /** It is made anew for each request, as an alert that is known sends no message. */
  body(size: number): object | string;
}

const lines = (amount: number): string => `${TEXT}\n`.repeat(amount);

const alert = (index: number): object => ({
  status: "firing",
  fingerprint: randomUUID(),
  labels: { alertname: "Rain", severity: "warning", instance: `station-${index}` },
  annotations: { summary: TEXT },
});

const grafanaAlert = (index: number): object => ({
  ...alert(index),
  values: { A: index / 7 },
  silenceURL: `https://example.org/silence/${index}`,
  dashboardURL: "https://example.org/d/weather",
});

const commit = (): object => ({ id: randomUUID(), message: TEXT, modified: ["README.md", "src/main.ts"] });

const slackSection = (): object => ({
  type: "section",
  text: { type: "mrkdwn", text: "*Rain* from <https://example.org|14:00> :umbrella:, so _hurry_." },
});

const SENDERS: Format[] = [
  {
    name: "generic text",
    size: 15,
    unit: "lines",
    path: "generic",
    body: (size) => ({ message: lines(size) }),
  },
  {
    name: "generic HTML",
    size: 20,
    unit: "paragraphs",
    path: "generic",
    body: (size) => ({ html: "<p><b>Rain</b> from 14:00 until the evening</p>".repeat(size) }),
  },
  {
    name: "generic JSON",
    size: 100,
    unit: "fields",
    path: "generic",
    body: (size) => Object.fromEntries(times(size, (index) => [`station${index}`, "Rain"])),
  },
  {
    name: "Alertmanager",
    size: 200,
    unit: "alerts",
    path: "alertmanager",
    body: (size) => ({ externalURL: "https://example.org", alerts: times(size, alert) }),
  },
  {
    name: "Grafana",
    size: 200,
    unit: "alerts",
    path: "grafana",
    body: (size) => ({ orgId: 1, alerts: times(size, grafanaAlert) }),
  },
  {
    name: "Slack",
    size: 10,
    unit: "blocks",
    path: "slack",
    body: (size) => ({ blocks: times(size, slackSection) }),
  },
  {
    name: "GitHub",
    size: 200,
    unit: "commits",
    path: "github",
    headers: { "x-github-event": "push" },
    body: (size) => ({ ref: "refs/heads/main", commits: times(size, commit), head_commit: commit() }),
  },
  {
    name: "Gotify",
    size: 15,
    unit: "lines",
    path: "gotify/message",
    body: (size) => ({ message: lines(size) }),
  },
  {
    name: "ntfy",
    size: 15,
    unit: "lines",
    path: "ntfy",
    headers: { title: "Weather", tags: "umbrella", actions: "view, Radar, https://example.org" },
    body: lines,
  },
];

export const FORMATS: Case[] = SENDERS.map(({ path, headers, body, ...rest }) => ({
  ...rest,
  prepare: (bot, size) =>
    untilShown(bot, /Rain/, {
      webhook() {
        const given = body(size);
        return bot.post(`/hooks/${path}`, typeof given === "string" ? given : JSON.stringify(given), headers);
      },
    }),
}));
