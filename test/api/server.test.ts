import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { createInterfaces } from "../../src/interfaces.ts";
import { ANA, secretOf, World } from "../support/world.ts";

const authorization = `Bearer ${secretOf("home")}`;
const NUDGE = JSON.stringify({ to: ANA, text: "A private matter", action_class: "weather" });

let world: World;
beforeEach(() => {
  world = new World();
});

const get = (url, headers = { authorization }) => world.interfaces.server.inject({ url, headers });
const post = (payload, headers = {}, url = "/v1/nudges") =>
  world.interfaces.server.inject({ method: "POST", url, payload, headers: { authorization, ...headers } });

test("every documented call but /healthz needs a token", async () => {
  const { paths } = (await get("/openapi.json")).json();
  const open = [];
  for (const [url, methods] of Object.entries({ ...paths, "/openapi.json": { get: {} } }))
    for (const method of Object.keys(methods))
      if ((await world.interfaces.server.inject({ method, url })).statusCode !== 401) open.push(url);
  expect(open).toEqual(["/healthz"]);
});

test("a wrong token is refused before its body is looked at", async () => {
  const answer = await post("{".repeat(2 ** 21), { authorization: `${authorization}x` });
  expect(answer).toMatchObject({ statusCode: 401, headers: { "www-authenticate": "Bearer" } });
});

test.each([undefined, "application/x-www-form-urlencoded", "text/plain", "application/json; charset=utf-8"])(
  "JSON with a byte order mark is read under the content type %s",
  async (type) => {
    expect((await post(`\ufeff${NUDGE}\r\n`, type && { "content-type": type })).statusCode).toBe(202);
  },
);

test.each([
  ["", 400, "it is empty"],
  ["{'to': 1}", 400, "not valid JSON"],
  ["[]", 400, "must be a JSON object"],
  [Buffer.from('{"text": "café"}', "latin1"), 400, "not UTF-8"],
  [`{"text": ${"[".repeat(100_000)}${"]".repeat(100_000)}}`, 413, "100 levels"],
  [" ".repeat(32 * 2 ** 20 + 1), 413, "32 MiB"],
])("bad body %# is refused with its cause", async (body, status, cause) => {
  const answer = await post(body);
  expect([answer.statusCode, answer.json().error.message]).toEqual([status, expect.stringContaining(cause)]);
});

test.each([
  [`/hooks/teams/${secretOf("home")}`, 404],
  [`/hooks/ntfy/${secretOf("home")}/%E0`, 400],
])("the answer to %s does not quote the URL", async (url, status) => {
  const answer = await post("x", {}, url);
  expect([answer.statusCode, Object.keys(answer.json().error)]).toEqual([status, ["code", "message"]]);
  expect(answer.body + world.logged.join()).not.toContain(secretOf("home"));
});

test("a fault gets a reference, which the log holds without the token or the text", async () => {
  vi.spyOn(world.features.nudges, "submit").mockImplementation(() => {
    throw new TypeError("An inner detail");
  });
  const answer = await post("A private matter", {}, `/hooks/generic/${secretOf("home")}`);
  expect(answer.statusCode).toBe(500);
  expect(answer.body).not.toContain("An inner detail");
  const log = world.logged.join();
  expect(log).toContain(/reference (\w+)/.exec(answer.body)[1]);
  expect(log).not.toMatch(new RegExp(`${secretOf("home")}|A private matter`));
});

test("while the disk takes no writes, senders are asked to retry", async () => {
  world.db.sqlite.pragma("query_only = ON");
  expect(await post(NUDGE)).toMatchObject({ statusCode: 503, headers: { "retry-after": "5" } });
  world.db.sqlite.pragma("query_only = OFF");
  expect((await post(NUDGE)).statusCode).toBe(202);
  expect(world.deliver()).toHaveLength(1);
});

test("/healthz is 503 until Matrix traffic flows", async () => {
  const { server } = createInterfaces(world.features, {
    status: () => ({ healthy: false, problem: "No sync yet" }),
  });
  const answer = await server.inject("/healthz");
  expect([answer.statusCode, answer.json()]).toEqual([503, { healthy: false, problem: "No sync yet" }]);
});

test("a shutdown answers a long poll, and does not wait for it", async () => {
  const { server } = world.interfaces;
  const { id } = await world.nudge();
  const waiting = vi.spyOn(world.features.waiters, "answerTo");
  const url = await server.listen({ host: "127.0.0.1", port: 0 });
  onTestFinished(() => server.close());
  const poll = fetch(`${url}/v1/nudges/${id}?wait=300`, { headers: { authorization } });
  await expect.poll(() => waiting.mock.calls).toHaveLength(1);
  await server.close();
  expect(await (await poll).json()).toMatchObject({ id, outcome: "pending" });
});

test("metrics count decisions, outcomes and refusals, and name nobody", async () => {
  world.react(await world.nudge(), ANA, "👍");
  await world.post();
  await post("{");
  await get("/metrics", { authorization: `Bearer ${secretOf("other")}` });
  const { body, headers } = await get("/metrics", { authorization: `Bearer ${secretOf("other")}` });
  expect(headers["content-type"]).toContain("version=0.0.4");
  expect(body.split("\n")).toEqual(
    expect.arrayContaining([
      'nudgeloop_decisions_total{decision="send"} 2',
      'nudgeloop_outcomes_total{outcome="accepted"} 1',
      'nudgeloop_outcomes_total{outcome="dismissed"} 0',
      'nudgeloop_http_failures_total{code="invalid"} 1',
      "nudgeloop_outbox_depth 1",
      "nudgeloop_healthy 1",
    ]),
  );
  expect(body).not.toMatch(/:test|!room|weather/);
});

test("OpenAPI puts each field where the server reads it", async () => {
  const { paths } = (await get("/openapi.json")).json();
  expect(paths["/v1/nudges/{id}"].get.parameters).toMatchObject([
    { name: "id", in: "path", required: true },
    { name: "wait", in: "query", required: false },
  ]);
  const { requestBody, responses } = paths["/v1/nudges"].post;
  expect(requestBody.content["application/json"].schema.required).toEqual(["action_class", "text"]);
  expect(responses[202].content["application/json"].schema.properties).toHaveProperty("decision");
});

test("OpenAPI describes ntfy's topics, and what /healthz answers when it fails", async () => {
  const { paths } = (await get("/openapi.json")).json();
  expect(paths["/hooks/ntfy/{token}/{topic}"].post.parameters).toContainEqual(
    expect.objectContaining({ name: "topic", in: "path" }),
  );
  const { schema } = paths["/healthz"].get.responses[503].content["application/json"];
  expect(Object.keys(schema.properties)).toEqual(["healthy", "problem"]);
});
