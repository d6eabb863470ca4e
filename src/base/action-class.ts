import { z } from "zod";

export const MAX_CLASS_LENGTH = 64;

/** `Weather` and `weather ` are one class. */
export function foldClass(name: string): string {
  return name.normalize("NFKC").trim().replace(/\s+/g, " ").toLowerCase();
}

export const actionClass = z
  .string()
  .overwrite(foldClass)
  .min(1)
  .max(MAX_CLASS_LENGTH)
  .refine((name) => !/\p{Cc}/u.test(name), "must not contain control characters");
