import { z } from "zod";
import { userId } from "../base/ids.ts";

export const matrixConfig = z
  .strictObject({
    homeserver: z.url({ protocol: /^https?$/, error: "expected a URL such as https://matrix.example.org" }),
    user_id: userId,
    password: z.string().min(1).optional(),
    access_token: z.string().min(1).optional(),
    appservice: z.strictObject({ registration: z.string().min(1) }).optional(),
  })
  .refine(
    (matrix) => [matrix.password, matrix.access_token, matrix.appservice].filter(Boolean).length === 1,
    "give exactly one of password, access_token and appservice",
  );

export type MatrixConfig = z.output<typeof matrixConfig>;
