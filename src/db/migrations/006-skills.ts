export const skillsTables = ``;
