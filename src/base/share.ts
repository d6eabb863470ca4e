import { z } from "zod";

const EXPECTED = "expected a number from 0 to 1";

export const share = z.number(EXPECTED).min(0, EXPECTED).max(1, EXPECTED);
