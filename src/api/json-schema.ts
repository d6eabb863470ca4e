import { z } from "zod";

export type ObjectSchema = {
  type: "object";
  properties?: Record<string, { description?: string }>;
  required?: string[];
};

/** The JSON that `schema` accepts, in draft 2020-12, which is the default of both MCP and OpenAPI 3.1. */
export function jsonSchema(schema: z.ZodObject): ObjectSchema {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  return rest as ObjectSchema;
}
