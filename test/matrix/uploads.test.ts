import { expect, test } from "vitest";
import { HomeserverError } from "../../src/matrix/client/homeserver-error.ts";
import { Uploads } from "../../src/matrix/send/uploads.ts";
import { ROOM, scripted } from "./wire-support.ts";

const FILE = {
  name: "a.bin",
  type: "application/octet-stream",
  size: 2 ** 21,
  read: () => new Uint8Array(1),
};

/** `send` stands for the upload itself. */
function uploader(send, answers = {}) {
  const uploads = new Uploads(scripted({ ...answers, "/config": () => ({}), "/whoami": () => ({}) }));
  return (txn = "t", isEncrypted = false, failures = 0) =>
    uploads.upload(FILE, { txn, room: ROOM, failures, envelope: { isEncrypted, upload: send } });
}

test("a file over the homeserver's limit is refused unsent, on a server before Matrix 1.11 too", async () => {
  const upload = uploader(() => expect.unreachable(), {
    "client/v1/media/config": () => new HomeserverError(404, "M_UNRECOGNIZED"),
    "media/v3/config": () => ({ "m.upload.size": 2 ** 20 }),
  });
  await expect(upload()).rejects.toMatchObject({
    code: "too_large",
    message: "the homeserver takes at most 1 MiB",
  });
});

test("a proxy's 413 ends the file, and an outage never does", async () => {
  const failing = (status) => () => Promise.reject(new HomeserverError(status));
  await expect(uploader(failing(413))()).rejects.toMatchObject({ code: "too_large" });
  const down = uploader(failing(502), { "account/whoami": () => new HomeserverError(502) });
  await expect(down("t", false, 100)).rejects.toBeInstanceOf(HomeserverError);
});

test("files go up one at a time, and again only if the room has become encrypted", async () => {
  let [underWay, most, count] = [0, 0, 0];
  const upload = uploader(async () => {
    most = Math.max(most, ++underWay);
    await new Promise(setImmediate);
    underWay--;
    return { url: `mxc://test/${++count}` };
  });
  const [first] = await Promise.all([upload("a"), upload("b"), upload("c")]);
  expect(most).toBe(1);
  expect(await upload("a")).toEqual(first);
  expect(await upload("a", true)).toEqual({ url: "mxc://test/4" });
});
