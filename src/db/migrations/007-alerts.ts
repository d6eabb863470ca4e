export const alertsTables = ``;
