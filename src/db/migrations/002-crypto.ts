export const cryptoTables = ``;
