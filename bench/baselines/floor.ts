// Bare node:http with one commit for each transaction. It checks nothing, not even the token.
import { createServer } from "node:http";
import { type Reaction, Store } from "./store.ts";

const { database, port } = JSON.parse(process.argv[2]);
const store = new Store(database);
const take = store.sqlite.transaction((events: Reaction[]) => {
  for (const event of events) store.react(event);
});

createServer({ keepAliveTimeout: 150_000 }, (request, response) => {
  const chunks: Buffer[] = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", () => {
    take(JSON.parse(Buffer.concat(chunks).toString()).events);
    response.end("{}");
  });
}).listen(port, "127.0.0.1", () => console.log("ready"));
