export const gateTables = ``;
