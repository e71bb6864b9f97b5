export const traysFor = (buns) => Math.ceil(buns / 12)
