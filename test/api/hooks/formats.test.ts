import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { actionClass } from "../../../src/base/action-class.ts";
import { render } from "../../../src/base/markdown/render.ts";
import { Refusal } from "../../../src/base/refusal.ts";
import { HOUR, MINUTE } from "../../../src/base/time/clock.ts";
import { alertmanager, generic, grafana, slack } from "../../../src/sources/formats.ts";
import { FORMATS } from "../../../src/sources/index.ts";
import { ntfy } from "../../../src/sources/ntfy/ntfy.ts";
import { NOW, receive as read } from "./receive.ts";

describe("ntfy", () => {
  const publish = (body, headers = {}, query = {}) => read(ntfy, body, { topic: "Backups", headers, query });

  test("the topic is the class, and the answer is what ntfy's clients read", async () => {
    expect(await publish("Done")).toMatchObject({
      text: "Done",
      actionClass: "backups",
      answer: { id: "n1", time: NOW / 1000, event: "message", topic: "Backups", message: "Done" },
    });
  });

  test("JSON and headers combine, as apprise sends them", async () => {
    const headers = { "x-priority": "high", "x-tags": "db1, warning", title: "Loses" };
    const body = { topic: "disk", title: "Full", message: "97%", click: "https://example.org/a_(b)" };
    expect(await read(ntfy, body, { headers })).toMatchObject({
      urgency: 0.9,
      html: '<p>⚠️ <strong>Full</strong></p><p>97%</p><p><a href="https://example.org/a_%28b%29">Open</a> · Tags: db1</p>',
    });
  });

  test("an empty JSON field does not cancel a header", async () => {
    const headers = { priority: "5", title: "Full", tags: "warning" };
    const body = { topic: "disk", message: "97%", priority: 0, title: "", tags: [], click: null };
    expect(await read(ntfy, body, { headers })).toMatchObject({ urgency: 1, text: "⚠️ **Full**\n\n97%" });
  });

  test.each([
    ["1", 0.1],
    ["Low", 0.3],
    ["default", undefined],
    ["4", 0.9],
    ["URGENT", 1],
    ["u=3, i", undefined],
  ])("priority %s is urgency %s", async (priority, urgency) => {
    expect((await publish("x", { priority })).urgency).toBe(urgency);
  });

  test.each([
    ["RFC 2047", { "x-title": "=?UTF-8?B?R3LDvMOfZQ==?=" }, {}],
    ["raw UTF-8", { t: Buffer.from("Grüße").toString("latin1") }, {}],
    ["the query", {}, { title: "Grüße" }],
  ])("a title can come as %s", async (_name, headers, query) => {
    expect((await publish("x", headers, query)).text).toBe("**Grüße**\n\nx");
  });

  test.each([
    ["30m", NOW + 30 * MINUTE],
    ["2 days", NOW + 48 * HOUR],
    [String(NOW / 1000 + 3600), NOW + HOUR],
    ["tomorrow, 10am", NOW + 21 * HOUR],
    ["Tuesday, 7am", NOW + 18 * HOUR],
    ["8:30pm", NOW + 7.5 * HOUR],
  ])("a delay of %s", async (delay, sendAt) => {
    expect((await publish("x", { delay })).sendAt).toBe(sendAt);
  });

  test.each([
    [{ priority: "7" }, "priority: expected 1 to 5"],
    [{ delay: "whenever" }, "delay: expected"],
    [{ delay: "30" }, "delay: expected"],
    [{ template: "yes" }, "templates are not supported"],
  ])("%o is refused by name", async (headers, message) => {
    await expect(publish("x", headers)).rejects.toThrow(message);
  });

  test("text is Markdown only when the sender says so", async () => {
    expect((await publish("*a*")).html).toBe("*a*");
    expect((await publish("*a*", { md: "1" })).html).toBe("<em>a</em>");
    expect((await publish("*a*", { "content-type": "text/markdown" })).html).toBe("<em>a</em>");
  });

  test("a tag's emoji does not break the Markdown that follows it", async () => {
    expect((await publish("```\nlog\n```", { md: "1", tags: "tada" })).html).toBe(
      "<p>🎉</p><pre><code>log</code></pre>",
    );
  });

  test.each([
    ["See https://a.org/wiki/A_(b).", "https://a.org/wiki/A_(b)"],
    ["(see https://a.org/x)", "https://a.org/x"],
    ["Run `curl https://a.org/x`", "https://a.org/x"],
  ])("the link in %s is whole", async (text, url) => {
    expect((await publish(text)).html).toContain(`<a href="${url}">`);
  });

  test("a command's output loses its colour codes", async () => {
    expect((await publish("\x1b[31mFailed\x1b[0m")).text).toBe("Failed");
  });

  test("plain text reads the same, whatever marks it holds", async () => {
    const piece = fc.constantFrom(..."\\`*_[]()<>&~|#-+=!.: a1", "&amp;", "1. ", "---", "http://a.b/c_d_e");
    const line = fc.string({ unit: piece, minLength: 1 }).map((text) => text.replace(/ +/g, " ").trim());
    await fc.assert(
      fc.asyncProperty(fc.array(line.filter(Boolean), { minLength: 1 }), async (lines) => {
        const { text } = await publish(lines.join("\r\n"));
        expect(render(text).body).toBe(lines.join("\n"));
      }),
      { numRuns: 500 },
    );
  });
});

describe("Slack", () => {
  test.each([
    ["*bold* _italic_ ~gone~", "<strong>bold</strong> <em>italic</em> <s>gone</s>"],
    ["*_both_*", "<em><strong>both</strong></em>"],
    ["snake_case_name and 2*3*4", "snake_case_name and 2*3*4"],
    ["_see my_file now_", "<em>see my_file now</em>"],
    ["**bold** and ~~gone~~", "<strong>bold</strong> and <s>gone</s>"],
    ["__init__.py and _a__b_ and _private_var", "__init__.py and <em>a__b</em> and _private_var"],
    ["*db_1_* is down", "<strong>db_1_</strong> is down"],
    ["_see <https://a.org/_x|it>_", '<em>see <a href="https://a.org/_x">it</a></em>'],
    ["<https://a.org/a_b|https://a.org/a_b>", '<a href="https://a.org/a_b">https://a.org/a_b</a>'],
    ["https://a.org/x_ ok", '<a href="https://a.org/x_">https://a.org/x_</a> ok'],
    ["<!date^1799064000^{date_short} {time}>", "Mon 4 Jan 13:00"],
    ["`a *b* &lt;c&gt;`", "<code>a *b* &lt;c&gt;</code>"],
    [
      "*<https://a.org/?x=1&amp;y=2|a [b]>*",
      '<strong><a href="https://a.org/?x=1&amp;y=2">a [b]</a></strong>',
    ],
    ["https://a.org/_x_/y.", '<a href="https://a.org/_x_/y">https://a.org/_x_/y</a>.'],
    ["Done!<https://a.org/|a_b>", 'Done!<a href="https://a.org/">a_b</a>'],
    ["<javascript:alert(1)|tap>", "tap"],
    ["<!here> <@U1|bo> <#C1|ops> <!date^1^{date}|1 Jan>", "@here @bo #ops 1 Jan"],
    [":fire: at 10:30:15 :own_emoji:", "🔥 at 10:30:15 :own_emoji:"],
    ["&lt;b&gt;x&lt;/b&gt; &amp;lt; <i>", "&lt;b&gt;x&lt;/b&gt; &amp;lt; &lt;i&gt;"],
  ])("%s", async (text, html) => {
    expect((await read(slack, { text })).html).toBe(html);
  });

  test("quotations and code blocks end where Slack ends them", async () => {
    const { html } = await read(slack, { text: "&gt; said\nafter ```*x*``` end" });
    expect(html).toBe(
      "<blockquote><p>said</p></blockquote><p>after</p><pre><code>*x*</code></pre><p>end</p>",
    );
  });

  test("blocks replace the text", async () => {
    const words = (text) => ({ type: "plain_text", text });
    const item = {
      type: "rich_text_section",
      elements: [
        { type: "text", text: "one " },
        { type: "emoji", name: "x" },
      ],
    };
    const blocks = [
      { type: "header", text: words("Deploy :tada:") },
      { type: "divider" },
      { type: "section", text: { type: "mrkdwn", text: "*Live*" }, fields: [words("*eu*")] },
      { type: "rich_text", elements: [{ type: "rich_text_list", elements: [item] }] },
      { type: "actions", elements: [{ type: "button", text: words("Logs"), url: "https://a.org/" }] },
    ];
    expect((await read(slack, { text: "Fallback", blocks })).text).toBe(
      "**Deploy 🎉**\n\n**Live**\n\\*eu\\*\n\n- one ❌\n\n[Logs](https://a.org/)",
    );
  });

  test("a field's code block is one, and a title that is an address is one link", async () => {
    const url = "https://a.org/a_b";
    const attachments = [
      { title: url, title_link: url, fields: [{ title: "last_run_log", value: "```a *b*```" }] },
    ];
    expect((await read(slack, { attachments })).html).toBe(
      `<p><strong><a href="${url}">${url}</a></strong><br><strong>last_run_log</strong>:</p><pre><code>a *b*</code></pre>`,
    );
  });

  test("rich text keeps its styles, people and dates", async () => {
    const elements = [
      { type: "user", user_id: "U1" },
      { type: "text", text: " shipped ", style: { bold: true } },
      { type: "text", text: "a_b", style: { code: true } },
      { type: "text", text: " on " },
      { type: "date", timestamp: 1799064000, format: "{date}" },
      { type: "text", text: "!" },
      { type: "link", url: "https://a.org/a_b" },
    ];
    const list = {
      type: "rich_text_list",
      style: "ordered",
      elements: [{ type: "rich_text_section", elements }],
    };
    expect((await read(slack, { blocks: [{ type: "rich_text", elements: [list] }] })).html).toBe(
      '<ol><li>@U1 <strong>shipped</strong> <code>a_b</code> on Mon 4 Jan 13:00!<a href="https://a.org/a_b">https://a.org/a_b</a></li></ol>',
    );
  });

  test("a table keeps its rows and cells", async () => {
    const rows = [["Host", "Load"], ["a|b"]].map((cells) =>
      cells.map((text) => ({ type: "raw_text", text })),
    );
    expect((await read(slack, { blocks: [{ type: "table", rows }] })).html).toBe(
      "<table><thead><tr><th>Host</th><th>Load</th></tr></thead><tbody><tr><td>a|b</td><td></td></tr></tbody></table>",
    );
  });

  test("markup loses no letter, and is read in good time", async () => {
    const text = fc.string({
      unit: fc.constantFrom(..."*_~ ab\n", "**", "__", "<https://x.y/|a>"),
      maxLength: 400,
      size: "max",
    });
    const letters = (given) => given.replace(/[^ab]/g, "");
    await fc.assert(
      fc.asyncProperty(text, async (given) => {
        expect(letters((await read(slack, { text: given })).plain)).toBe(letters(given));
      }),
      { numRuns: 300 },
    );
  });

  test("an attachment shows its parts, or else its fallback", async () => {
    const attachments = [
      {
        fallback: "Unused",
        title: "Build",
        title_link: "https://a.org/",
        fields: [{ title: "Took", value: 41 }],
        actions: [{ type: "button", text: "Runbook", url: "https://b.org/" }],
      },
      { fallback: "Used", text: null },
    ];
    expect((await read(slack, { attachments })).text).toBe(
      "**[Build](https://a.org/)**\n**Took**: 41\n[Runbook](https://b.org/)\n\nUsed",
    );
  });
});

describe("generic", () => {
  test.each([
    [{ text: "**Hi**", username: "CI" }, "**CI**\n\n**Hi**"],
    [{ text: "Failed", html: false, username: { id: 7 } }, "Failed"],
    ["text=Hi+there", "Hi there"],
    ["html=%3Cb%3EHi%3C%2Fb%3E", "**Hi**"],
    [{ html: "<pre>a  *b*\n<br>    c</pre>" }, "```\na  *b*\n\n    c\n```"],
    [{ html: `<pre>a${" ".repeat(30_000)}b</pre>` }, `\`\`\`\na${" ".repeat(100)}b\n\`\`\``],
    [
      { html: '<a href="https://a.org/"><img src="https://a.org/b.svg" alt="CI"></a>' },
      "[CI](https://a.org/)",
    ],
    ["[ERROR] disk", "\\[ERROR\\] disk"],
    [{ event: "```" }, '````json\n{\n  "event": "```"\n}\n````'],
    [{ text: "Unclosed", html: `<p>${"<B id=1>".repeat(11)}<p>x` }, "Unclosed"],
    [{ html: "<b>x</b> ".repeat(11) }, "**x** ".repeat(11).trim()],
    [{ text: "Plain", html: "<b>".repeat(10_000) }, "Plain"],
    [{ html: "<table><tr><td>a</td><td>b</td></tr><tr><td>c</td></tr></table>" }, "a · b\nc"],
    [
      { html: '<img src="https://a.org/t.gif" onerror="x()"><style>p{}</style>' },
      "[Image](https://a.org/t.gif)",
    ],
  ])("%#: its text", async (body, text) => {
    expect((await read(generic, body)).text).toBe(text);
  });

  test("HTML's text stays text", async () => {
    const html = '&amp;lt; ~~x~~ &lt;ana@a.org&gt; Go!<a href="https://a.org/">a_b</a>';
    expect((await read(generic, { html })).html).toBe(html);
  });

  test("no HTML yields a script, an image or an unsafe link", async () => {
    const piece = fc.constantFrom(
      ...[
        "<script>",
        "</script>",
        "<b>",
        "</b>",
        "<pre><code>",
        "</code>",
        "<a href='javascript:x'>",
        "</a>",
        "<p>",
      ],
      ...[
        "<a href='https://a.org/)'>",
        "<img src='data:x' alt=']('>",
        "&lt;img src=x&gt;",
        "[x](javascript:x)",
        "`",
        "x",
      ],
    );
    await fc.assert(
      fc.asyncProperty(fc.string({ unit: piece }), async (html) => {
        expect((await read(generic, { text: "x", html })).html).not.toMatch(/<script|<img|href="(?!https:)/);
      }),
    );
  });
});

describe("Alertmanager and Grafana", () => {
  const alert = (fields = {}) => ({
    status: "firing",
    labels: { alertname: "Disk" },
    fingerprint: "f1",
    ...fields,
  });
  const first = async (fields) => (await read(alertmanager, { alerts: [alert(fields)] })).alerts[0];

  test("an alert is its fingerprint and its start, however that is spelled", async () => {
    const identities = await Promise.all(
      [
        { startsAt: "2027-01-04T12:00:00.123456789Z" },
        { startsAt: "2027-01-04T13:00:00.123+01:00" },
        { startsAt: "2027-01-04T12:00:01Z" },
        { startsAt: "2027-01-04T12:00:01Z", fingerprint: "f2" },
      ].map((fields) => first(fields).then(({ fingerprint, beganAt }) => fingerprint + beganAt)),
    );
    expect(identities.map((identity) => identities.indexOf(identity))).toEqual([0, 0, 2, 3]);
  });

  test("every annotation is shown, and one that is a URL is a link", async () => {
    const annotations = {
      summary: "Down",
      impact: "No orders",
      runbook_url: "https://a.org/",
      graph: "https://b.org/",
      __orgId__: "1",
    };
    expect((await first({ annotations })).details).toMatchObject({
      words: ["Down", "impact: No orders"],
      links: ["[Runbook](https://a.org/)", "[Graph](https://b.org/)"],
    });
  });

  test.each([
    ["93.45678123456% full", "93.46% full"],
    ["took 0.000123456789s.", "took 0.000123s."],
    ["1.23456789e+09 bytes", "1,234,567,890 bytes"],
    ["10.0.0.1 v1.234567.2 at 12:00:01.123456, 2.5 s", "10.0.0.1 v1.234567.2 at 12:00:01.123456, 2.5 s"],
    ["https://a.org/?t=1.2345678", "<https://a.org/?t=1.2345678>"],
  ])("%s reads %s", async (summary, text) => {
    expect((await first({ annotations: { summary } })).details.words).toEqual([text]);
  });

  test("Alertmanager's alert links to a silence of just that alert", async () => {
    const alerts = [alert({ labels: { alertname: "Disk", path: 'C:\\ "a" (b)' } })];
    const group = await read(alertmanager, { alerts, externalURL: "https://a.org/am/" });
    const [, url] = /href="(.*)"/.exec(render(group.alerts[0].details.links[0]).formatted_body);
    expect(decodeURIComponent(url)).toBe(
      String.raw`https://a.org/am/#/silences/new?filter={alertname="Disk",path="C:\\ \"a\" (b)"}`,
    );
  });

  test("too large a group is cut, and not lost", async () => {
    const { alerts, remark } = await read(alertmanager, { alerts: Array(2003).fill(alert()) });
    expect([alerts.length, remark]).toEqual([2000, "Left out of this report: 3 more alerts."]);
  });

  test("Grafana's values and links are shown, and its stock message is not", async () => {
    const alerts = [
      alert({
        annotations: { summary: "Full" },
        values: { B: 97.33333333 },
        silenceURL: "https://g.org/s",
        panelURL: "",
        imageURL: "https://g.org/i",
      }),
      alert({ values: null }),
    ];
    const group = await read(grafana, {
      alerts,
      title: "[FIRING:2] Disk",
      message: "**Firing**\n\nValue: B=97",
    });
    expect(group.alerts[0].details).toMatchObject({
      words: ["Full"],
      facts: ["B=97.33"],
      links: ["[Image](https://g.org/i)", "[Silence](https://g.org/s)"],
    });
    expect(group.remark).toBe("");
    expect((await read(grafana, { alerts, message: "Call Bo", truncatedAlerts: 2 })).remark).toBe(
      "Call Bo\n\nLeft out of this report: 2 more alerts.",
    );
  });

  test("a template of one's own is shown, although it begins like Grafana's", async () => {
    const own = { alerts: [alert()], title: "[FIRING] Shop", message: "**Firing**\nCall Bo" };
    expect((await read(grafana, own)).remark).toBe("**\\[FIRING\\] Shop**\n\n**Firing**\nCall Bo");
  });

  test("other work goes on while a large group is read", async () => {
    let now = 0;
    const slowClock = vi.spyOn(performance, "now").mockImplementation(() => now++);
    onTestFinished(() => slowClock.mockRestore());
    const otherWork = vi.fn();
    setImmediate(otherWork);
    const { alerts } = await read(alertmanager, { alerts: Array.from({ length: 100 }, () => alert()) });
    expect(alerts).toHaveLength(100);
    expect(otherWork).toHaveBeenCalled();
  });
});

describe.each(FORMATS)("$name", (format) => {
  const KEYS =
    "topic title message priority tags delay click text html username blocks attachments type elements fields " +
    "accessory url rows style timestamp embeds data content image base64 externalURL alerts status labels annotations alertname severity values startsAt __proto__ constructor";
  const words = fc.constantFrom(
    "firing",
    "resolved",
    "section",
    "mrkdwn",
    "link",
    "table",
    "date",
    "text",
    "rich_text_list",
    "*",
    "\ud800",
  );
  const { object } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 6 },
      words,
      fc.jsonValue({ maxDepth: 1 }),
      fc.array(tie("object")),
      tie("object"),
    ),
    object: fc.dictionary(fc.constantFrom(...KEYS.split(" ")), tie("value"), { maxKeys: 4 }),
  }));

  test("any body is read or refused, and never a fault", async () => {
    const alerts = object.map((fields) => ({ alerts: [{ ...fields, status: "firing" }] }));
    const body = fc.oneof(object, alerts, fc.string({ unit: "binary" }), fc.uint8Array().map(Buffer.from));
    await fc.assert(
      fc.asyncProperty(body, async (given) => {
        const result = await read(format, given).catch((error) => error);
        if (result instanceof Error) expect(result).toBeInstanceOf(Refusal);
        else if (result.actionClass) expect(actionClass.parse(result.actionClass)).toBe(result.actionClass);
      }),
      { numRuns: 300 },
    );
  });

  test("the deepest nesting that is allowed is no fault", async () => {
    const body = `{"topic":"x","text":"x","alerts":[],"blocks":[${'{"elements":['.repeat(49)}${"]}".repeat(49)}]}`;
    expect((await read(format, body)).answer).toBeDefined();
  });

  test("a byte order mark and CRLF change nothing", async () => {
    const body = JSON.stringify({ text: "x", message: "x", alerts: [] }, null, 2);
    expect(await read(format, `\ufeff${body.replaceAll("\n", "\r\n")}\r\n`)).toEqual(
      await read(format, body),
    );
  });
});
