import { z } from "zod";

export const MAX_CLASS_LENGTH = 64;
/** Normalising takes time with the square of a run of accents. */
const READ_OF_A_NAME = 1000;

/** `Weather` and `weather ` are one class. */
export function foldClass(name: string): string {
  return name.slice(0, READ_OF_A_NAME).normalize("NFKC").trim().replace(/\s+/g, " ").toLowerCase();
}

export const actionClass = z
  .string()
  .overwrite(foldClass)
  .min(1)
  .max(MAX_CLASS_LENGTH)
  .refine((name) => !/\p{Cc}/u.test(name), "must not contain control characters");
