import { writeFileSync } from "node:fs";
import { configJsonSchema } from "./schema-document.ts";

writeFileSync("config.schema.json", `${JSON.stringify(configJsonSchema(), null, 2)}\n`);
