// Compares the call rate of the public API with other ways to talk to a child process.
import { measures } from './measures.js';
import { fork } from './peers/fork/host.js';
import { outrigger } from './peers/outrigger/host.js';
import { pipe } from './peers/pipe/host.js';
import { vscodeJsonrpc } from './peers/vscode-jsonrpc/host.js';
import { describeMachine, table } from './report.js';
import { compare, ROUND_MILLISECONDS, ROUNDS } from './rounds.js';

const peers = [outrigger, vscodeJsonrpc, fork, pipe];

console.log(describeMachine());
console.log(`Medians of ${ROUNDS} interleaved rounds of ${ROUND_MILLISECONDS} ms, after a warm-up.`);
for (const measure of measures) console.log(`\n${table(measure, await compare(peers, measure), vscodeJsonrpc.name)}`);
