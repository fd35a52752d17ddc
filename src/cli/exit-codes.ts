export const EXIT = { pass: 0, fail: 1, usage: 2, incomplete: 3 } as const;
