/** A failed parse costs a stack trace, and most text shows in its first word that it would fail. */
const MAY_BE_JSON = /^(?:[{["]|(?:true|false|null|[-\d][-+.\deE]*)\s*$)/;

/** Undefined unless the text is JSON. */
export function tryJson(text: string): unknown {
  if (!MAY_BE_JSON.test(text.trimStart())) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
