/** All that any of these factories asks for, as one type. */
export type NeedsOf<Factory> = [Factory] extends [(parts: infer Parts) => unknown] ? Parts : never;
