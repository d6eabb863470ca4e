import { describe, expect, test } from "vitest";
import { MIB } from "../../src/nudges/attachments/limits.ts";
import { jpeg } from "../support/pictures.ts";
import { secretOf, World } from "../support/world.ts";

const MULTIPART = { "content-type": "multipart/form-data; boundary=b" };
const GENERIC = "/hooks/generic";

async function post(url, payload, headers = {}, world = new World()) {
  const authorization = `Bearer ${secretOf("home")}`;
  const { statusCode, body } = await world.interfaces.server.inject({
    method: "POST",
    url,
    payload,
    headers: { authorization, ...headers },
  });
  return { status: statusCode, body };
}

const keys = (amount) => Object.fromEntries(Array.from({ length: amount }, (_, at) => [`k${at}`, "a"]));
const zeros = (amount) => Array(amount).fill(0);
const nested = (depth) => `{"message":"a","x":${"[".repeat(depth - 1)}${"]".repeat(depth - 1)}}`;
const part = (value) => `--b\r\nContent-Disposition: form-data; name="text"\r\n\r\n${value}\r\n`;
const form = (parts) => `${parts}--b--\r\n`;
const files = (amount) => Array(amount).fill({ name: "a", data: "aGk=" });

describe.each([
  ["200,000 values", 200_000, 413, (n) => [GENERIC, { text: "a", x: zeros(n - 2) }]],
  ["10,000 values", 10_000, 413, (n) => ["/hooks/slack", { text: "a", x: zeros(n - 2) }]],
  ["1,000 keys", 1000, 413, (n) => [GENERIC, keys(n)]],
  ["1,000 keys", 1000, 413, (n) => [GENERIC, { data: JSON.stringify(keys(n)) }]],
  ["1,000 keys", 1000, 413, (n) => ["/", { topic: "a", ...keys(n - 1) }]],
  ["100 levels", 100, 413, (n) => [GENERIC, nested(n)]],
  ["100 levels", 100, 413, (n) => ["/hooks/gotify/message", nested(n)]],
  ["200 parts", 200, 400, (n) => [GENERIC, form(part("a").repeat(n)), MULTIPART]],
  ["4 MiB", 4 * MIB, 413, (n) => [GENERIC, form(part("a".repeat(n))), MULTIPART]],
  ["4 MiB", 4 * MIB, 413, (n) => [GENERIC, "text=".padEnd(n, "a")]],
  ["10 files", 10, 400, (n) => ["/v1/nudges", { text: "a", action_class: "a", attachments: files(n) }]],
])("the limit of %s (case %#)", (cause, limit, status, request) => {
  test("can be reached", async () => {
    expect((await post(...request(limit))).status).toBeLessThan(300);
  });

  test("is named past it", async () => {
    expect(await post(...request(limit + 1))).toEqual({ status, body: expect.stringContaining(cause) });
  });
});

test("JSON past a limit arrives at an ntfy topic as a file", async () => {
  expect(JSON.parse((await post("/logs", keys(1001))).body)).toHaveProperty("attachment.size");
});

test("a table with more commas than JSON may have is text", async () => {
  expect((await post(GENERIC, `[a]${",1".repeat(200_001)}`)).status).toBe(202);
});

test("Gotify does not show JSON that has a mistake in it", async () => {
  const answer = await post("/hooks/gotify/message", '{"message": "a", "token": "s3cret",}');
  expect(answer).toEqual({ status: 400, body: expect.stringContaining("not valid JSON") });
});

const host = Array.from({ length: 10 ** 6 }, (_, at) => String.fromCharCode(0x4e00 + (at % 20_000))).join("");

// Work that grew faster than these would not end within the test's time.
test.each([
  ["spaces in a Content-Type", 202, GENERIC, "a", { "content-type": `a/b${" ".repeat(MIB)}!` }],
  ["spaces before a text", 400, "/hooks/alertmanager", `${" ".repeat(MIB)}a`, {}],
  ["a long host name", 200, "/", { topic: "a", attach: `http://${host}` }, {}],
  ["millions of parts", 400, GENERIC, form("--b\r\n\r\n\r\n".repeat(3_000_000)), MULTIPART],
])("%s cost nothing", async (_what, status, url, payload, headers) => {
  expect((await post(url, payload, headers)).status).toBe(status);
});

test("a JPEG is measured behind a megabyte of metadata, but is not searched that far if it is damaged", async () => {
  const world = new World();
  const picture = jpeg(40, 30, 1);
  const comment = Buffer.concat([Buffer.from("fffeffff", "hex"), Buffer.alloc(0xffff - 2)]);
  const widthBehind = async (filler) => {
    const data = Buffer.concat([picture.subarray(0, 2), comment, filler, picture.subarray(2)]);
    const { id } = JSON.parse((await post("/door", data, { filename: "a.jpg" }, world)).body);
    return world.features.lookup.byId(id).nudge.files[0].width;
  };
  expect(await widthBehind(Buffer.concat(Array(16).fill(comment)))).toBe(40);
  expect(await widthBehind(Buffer.alloc(MIB))).toBeUndefined();
});
