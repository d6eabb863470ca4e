// matrix-bot-sdk's appservice as its documentation shows it, with one commit for each event.
import { readFileSync } from "node:fs";
import { Appservice, LogLevel, LogService } from "matrix-bot-sdk";
import { type Reaction, Store } from "./store.ts";

const { database, url, homeserver, registration } = JSON.parse(process.argv[2]);
const store = new Store(database);
const react = store.sqlite.transaction((event: Reaction) => store.react(event));

LogService.setLevel(LogLevel.WARN);
const appservice = new Appservice({
  port: Number(new URL(url).port),
  bindAddress: "127.0.0.1",
  homeserverName: "localhost",
  homeserverUrl: homeserver,
  registration: JSON.parse(readFileSync(registration, "utf8")),
});
appservice.on("room.event", (_room, event) => {
  if (event.type === "m.reaction") react(event);
});
await appservice.begin();
console.log("ready");
