/** @param {import('./ledger.js').Counts} counts */
function list(counts) {
  const sorted = [...counts].sort(([, one], [, other]) => other - one);
  return sorted.map(([name, times]) => `${times} ${name}`).join(', ');
}

/** @param {number} bytes */
const mebibytes = (bytes) => `${(bytes / 2 ** 20).toFixed(2)} MiB`;

/** @param {Awaited<ReturnType<typeof import('./run.js').soak>>} result */
export function describeSoak({ ledger, traffic, before, after, seconds }) {
  const rows = [
    ...Object.entries(ledger.outcomes).map(([protocol, counts]) => [protocol, list(counts)]),
    ['among them', list(traffic)],
    ['faults', list(ledger.faults)],
    ['processes', `${before.processes} before, ${after.processes} after`],
    ['descriptors', `${before.descriptors} before, ${after.descriptors} after`],
    ['temporary files', `${before.files} before, ${after.files} after`],
    ['heap', `${mebibytes(before.heap)} before, ${mebibytes(after.heap)} after`],
    ['time', `${seconds.toFixed(1)} s`],
  ];
  const flaws = [...ledger.flaws].map(([check, example]) => `FAILED: ${check}: ${example}`);
  const verdict = flaws.length ? flaws : ['Passed: every call settled once, and nothing was left.'];
  return [...rows.map(([name = '', text]) => `${name.padEnd(17)}${text}`), ...verdict].join('\n');
}
