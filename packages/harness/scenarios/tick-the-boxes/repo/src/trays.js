export const traysFor = (buns) => Math.floor(buns / 12)
