import fc from "fast-check";
import { expect, test } from "vitest";
import { render } from "../../../src/base/markdown/render.ts";
import { Refusal } from "../../../src/base/refusal.ts";
import { alertsMessage } from "../../../src/nudges/alerts/alerts-message.ts";
import { alertmanager, generic, slack } from "../../../src/sources/formats.ts";
import { gotify } from "../../../src/sources/gotify.ts";
import { FORMATS } from "../../../src/sources/index.ts";
import { readActions } from "../../../src/sources/ntfy/actions.ts";
import { ntfy } from "../../../src/sources/ntfy/ntfy.ts";
import { secretOf, World } from "../../support/world.ts";
import { receive } from "./receive.ts";

const made = (...pieces) => fc.string({ unit: fc.constantFrom(...pieces), maxLength: 20, size: "max" });

/** One line with single spaces, full of what Markdown, HTML and Slack give a meaning to. */
const words = made(..."\\`*_[]()<>&~|#-+=!. ab1é", "&amp;", "1. ", "---", "<b>", "](a)")
  .map((text) => text.replace(/ +/g, " ").trim())
  .filter(Boolean);

const entities = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const encodedWord = (text) => `=?UTF-8?B?${Buffer.from(text).toString("base64")}?=`;
const shown = async (...request) => (await receive(...request)).plain;
const atTopic = (headers) => ({ topic: "a", headers });
const section = (text) => ({ blocks: [{ type: "section", text: { type: "plain_text", text } }] });
const richText = (text, style) => ({
  blocks: [
    {
      type: "rich_text",
      elements: [{ type: "rich_text_section", elements: [{ type: "text", text, style }] }],
    },
  ],
});

async function alertWith(summary) {
  const { alerts } = await receive(alertmanager, {
    alerts: [{ status: "firing", annotations: { summary } }],
  });
  return render(alertsMessage(alerts, {})).body.split("\n\n")[1];
}

test.each([
  ["a generic title", (title) => shown(generic, { title })],
  ["a generic message", (message) => shown(generic, { message })],
  ["a text in HTML", (text) => shown(generic, { html: `<p>${entities(text)}</p>` })],
  ["bold text in HTML", (text) => shown(generic, { html: `<b>${entities(text)}</b>` })],
  ["a Gotify message", (message) => shown(gotify, { message })],
  ["a Gotify title", async (title) => (await shown(gotify, { title, message: "a" })).slice(0, -3)],
  ["an ntfy header", (text) => shown(ntfy, "", atTopic({ message: encodedWord(text) }))],
  ["Slack's text without mrkdwn", (text) => shown(slack, { text: entities(text), mrkdwn: false })],
  ["Slack's plain text", (text) => shown(slack, section(entities(text)))],
  ["Slack's rich text", (text) => shown(slack, richText(text))],
  ["Slack's bold rich text", (text) => shown(slack, richText(text, { bold: true }))],
  ["an alert's summary", alertWith],
])("%s reads as it was written", async (_what, show) => {
  await fc.assert(
    fc.asyncProperty(words, async (text) => {
      expect(await show(text)).toBe(text);
    }),
    { numRuns: 300 },
  );
});

test("any text is ntfy's actions, or is refused", () => {
  const text = made(
    ...",;=\"' \\[]{}",
    "view",
    "http",
    "copy",
    "a",
    "headers.",
    "__proto__",
    "constructor",
    "clear=",
  );
  fc.assert(
    fc.property(text, (given) => {
      try {
        expect(readActions(given).length).toBeLessThanOrEqual(3);
      } catch (error) {
        expect(error).toBeInstanceOf(Refusal);
      }
    }),
    { numRuns: 2000 },
  );
});

test("any of ntfy's parameters are delivered, or refused in its shape", async () => {
  const world = new World();
  const name = fc.constantFrom(..."t m p ta click a f icon actions in sid md e call cache tpl up".split(" "));
  const value = made(
    ..."1,; %*\xe9/",
    "5m",
    "http://a",
    "view,a,",
    "http,a,",
    "=?utf-8?q?",
    "=?x?b?",
    "=00",
    "?=",
  );
  await fc.assert(
    fc.asyncProperty(fc.dictionary(name, value, { maxKeys: 3 }), fc.boolean(), async (given, inQuery) => {
      const answer = await world.interfaces.server.inject({
        method: "POST",
        url: `/hooks/ntfy/${secretOf("home")}/a`,
        ...(inQuery ? { query: given } : { headers: given }),
      });
      const taken = answer.statusCode === 200;
      expect(answer.json()).toMatchObject(taken ? { event: "message" } : { http: 400 });
      world.deliver();
    }),
    { numRuns: 300 },
  );
});

test.each(FORMATS)("any form at $name is delivered or refused", async ({ name }) => {
  const world = new World();
  const field = fc.constantFrom(
    ..."text message title html payload data extras priority tags __proto__".split(" "),
  );
  const value = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.json({ maxDepth: 1 }),
    fc.tuple(fc.uint8Array(), fc.string()).map(([bytes, fileName]) => new File([bytes], fileName)),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(field, value), { maxLength: 4 }), async (entries) => {
      const payload = new FormData();
      for (const [key, each] of entries) payload.append(key, each);
      const url = `/hooks/${name}/${secretOf("home")}`;
      const { statusCode } = await world.interfaces.server.inject({ method: "POST", url, payload });
      expect([200, 202, 400]).toContain(statusCode);
      world.deliver();
    }),
    { numRuns: 40 },
  );
});

test.each([
  [
    "mrkdwn",
    slack,
    "text",
    made(..."*_~`<>|!@#^:\n a", "```", "&gt;", "!date^", "javascript:a", "<b>", "](a)"),
  ],
  [
    "HTML",
    generic,
    "html",
    made(
      ..."<>&\"'/ a",
      ..."<a href= <pre> <code> <table> <td> <ol start= <li> <svg> <select> <template> <frameset> </p> <!-- &#0; javascript:a".split(
        " ",
      ),
    ),
  ],
])("any %s is shown, with no link that it did not have", async (_what, format, field, markup) => {
  await fc.assert(
    fc.asyncProperty(markup, async (text) => {
      expect((await receive(format, { [field]: text })).html).not.toMatch(/<a |<b>|<svg/);
    }),
    { numRuns: 1000 },
  );
});
