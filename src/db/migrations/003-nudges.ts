export const nudgesTables = ``;
