import { z } from "zod";
import { userId } from "../base/ids.ts";

const appservice = z.strictObject({
  registration: z.string().min(1).describe("The registration file that the homeserver also reads."),
  host: z
    .string()
    .min(1)
    .optional()
    .describe("Where to listen. Default: loopback if the registration's url is, else every interface."),
  port: z.int().min(1).max(65_535).optional().describe("Default: the port in the registration's url."),
});

const LOGINS = ["password", "access_token", "appservice"] as const;

export const matrixConfig = z
  .strictObject({
    homeserver: z
      .url({ protocol: /^https?$/, error: "expected a URL such as https://matrix.example.org" })
      .describe("The address of the client API."),
    user_id: userId.describe("The bot's own account."),
    password: z.string().min(1).optional().describe("The bot logs in with it, on a device of its own."),
    access_token: z.string().min(1).optional().describe("The token of a login that no other client uses."),
    appservice: appservice.optional().describe("Run as an appservice, with no login."),
  })
  .refine(
    (matrix) => LOGINS.filter((key) => matrix[key]).length === 1,
    "give exactly one of password, access_token and appservice",
  )
  .meta({ oneOf: LOGINS.map((key) => ({ required: [key] })) });

export type MatrixConfig = z.output<typeof matrixConfig>;
