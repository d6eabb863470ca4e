import fc from "fast-check";
import { expect, test } from "vitest";
import { Refusal } from "../../../src/base/refusal.ts";
import { headerText, readPayload } from "../../../src/sources/body.ts";
import { secretOf, World } from "../../support/world.ts";

const PNG = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");
const FORM = "application/x-www-form-urlencoded";

const read = (body, type?) => readPayload({ body: Buffer.from(body), headers: { "content-type": type } });

async function multipart(form: FormData) {
  const response = new Response(form);
  return [Buffer.from(await response.arrayBuffer()), response.headers.get("content-type")] as const;
}

test.each([
  ["ISO-8859-1", "436166e92080", "Café €"],
  ["windows-1251", "c4e0", "Да"],
  ['"Shift_JIS"', "93fa967b", "日本"],
  ["utf-16le", "48006900", "Hi"],
  ["utf-8", "fffe48006900", "Hi"],
  ["ISO-8859-1", "436166c3a9", "Café"],
  ["nonsense", "436166c3a9", "Café"],
])("charset=%s reads %s as %s", async (charset, hex, text) => {
  expect((await read(Buffer.from(hex, "hex"), `text/plain; charset=${charset}`)).text).toBe(text);
});

test("text in an undeclared charset is refused with the remedy, and is not taken for a file", async () => {
  await expect(read(Buffer.from("Café ouvert", "latin1"))).rejects.toThrow("name its charset");
});

test("a header that is not UTF-8 is refused by name", async () => {
  await expect(headerText("Title", "Café")).rejects.toThrow(/Title header.*RFC 2047/);
});

test.each([
  ['{"text":"a b"}', "text/plain", { text: "a b" }],
  ["text=a+b%21&text=c", "application/json", { text: "a b!" }],
  ["text=97% of the café", FORM, { text: "97% of the café" }],
  ["text=Caf%E9+noir", `${FORM}; charset=latin1`, { text: "Café noir" }],
  ["payload=%7B%22text%22%3A1%7D", FORM, { text: 1 }],
  ["Set a=b", FORM, undefined],
  ["{Updated} nginx", "application/json", undefined],
])("%s, sent as %s, holds %o", async (body, type, fields) => {
  expect(await read(body, type)).toEqual({ text: body, fields, files: [] });
});

test("a body that is no text is a file", async () => {
  expect(await read(PNG, "image/png")).toEqual({
    text: "",
    files: [{ name: "", type: "image/png", data: PNG }],
  });
});

test("a multipart form gives its fields and its files", async () => {
  const form = new FormData();
  form.set("title", "Tür");
  form.set("photo", new Blob([PNG], { type: "image/png" }), "tür.png");
  form.set("unchosen", new Blob([]), "");
  expect(await read(...(await multipart(form)))).toMatchObject({
    fields: { title: "Tür" },
    files: [{ name: "tür.png", type: "image/png", data: PNG }],
  });
});

test("any fields read the same as JSON and in either kind of form", async () => {
  const value = fc.string({ unit: "grapheme" }).filter((text) => !/[\r\n\ufeff]/.test(text));
  await fc.assert(
    fc.asyncProperty(
      fc.dictionary(fc.stringMatching(/^[a-z]{1,6}$/), value, { minKeys: 1 }),
      async (fields) => {
        const form = new FormData();
        for (const [name, text] of Object.entries(fields)) form.set(name, text);
        const bodies = [
          [JSON.stringify(fields)],
          [String(new URLSearchParams(fields))],
          await multipart(form),
        ];
        for (const [body, type] of bodies) expect((await read(body, type)).fields).toEqual(fields);
      },
    ),
  );
});

test("a damaged multipart form is read or refused, and never hangs", async () => {
  const pieces = [
    "--b",
    "--b--",
    "\r\n",
    "\r\n\r\n",
    "\xff",
    "x",
    "--",
    "\r\nContent-Type: text/plain; charset=x",
  ];
  const parts = ['; name="a"', '; name="f"; filename="f"', ""].map(
    (rest) => `\r\n--b\r\nContent-Disposition: form-data${rest}`,
  );
  await fc.assert(
    fc.asyncProperty(fc.array(fc.constantFrom(...pieces, ...parts), { maxLength: 16 }), async (body) => {
      const result = await read(body.join(""), "multipart/form-data; boundary=b").catch((error) => error);
      expect(result instanceof Refusal || Array.isArray(result.files)).toBe(true);
    }),
    { numRuns: 2000 },
  );
});

test.each(["", "json", "text/plain, text/plain", ";"])(
  "a Content-Type of '%s' is no obstacle",
  async (type) => {
    const world = new World();
    const url = `/hooks/generic/${secretOf("home")}`;
    await world.interfaces.server.inject({
      method: "POST",
      url,
      payload: "Ring",
      headers: { "content-type": type },
    });
    expect(world.deliver()).toMatchObject([{ markdown: "Ring" }]);
  },
);
