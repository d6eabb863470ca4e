// A bare route with one insert and one commit for each request: no token, no validation, no gate, no outbox.
import { fastify } from "fastify";
import { Store } from "./store.ts";

const { database, port } = JSON.parse(process.argv[2]);
const store = new Store(database);

await fastify()
  .post<{ Body: { to: string; action_class: string; text: string } }>("/v1/nudges", ({ body }, reply) => {
    reply.code(202).send({ id: store.add(body.to, body.action_class, body.text, null, "pending") });
  })
  .listen({ port, host: "127.0.0.1" });
console.log("ready");
