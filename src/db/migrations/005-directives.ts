export const directivesTables = ``;
