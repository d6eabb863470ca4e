/** One try at a client API call, made as the bot's device. `path` starts with `/_matrix/`. */
export type Request = (
  method: "GET" | "POST" | "PUT",
  path: string,
  body?: object,
  query?: Record<string, string>,
) => Promise<unknown>;

export const CLIENT_API = "/_matrix/client/v3";
