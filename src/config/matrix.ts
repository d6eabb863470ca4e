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

export const matrixConfig = z
  .strictObject({
    homeserver: z.url({ protocol: /^https?$/, error: "expected a URL such as https://matrix.example.org" }),
    user_id: userId,
    password: z.string().min(1).optional(),
    access_token: z.string().min(1).optional(),
    appservice: appservice.optional(),
  })
  .refine(
    (matrix) => [matrix.password, matrix.access_token, matrix.appservice].filter(Boolean).length === 1,
    "give exactly one of password, access_token and appservice",
  );

export type MatrixConfig = z.output<typeof matrixConfig>;
