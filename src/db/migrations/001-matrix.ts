export const matrixTables = ``;
