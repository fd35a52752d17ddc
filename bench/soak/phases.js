import { setTimeout as delay } from 'node:timers/promises';
import { count } from './ledger.js';
import { plainStep } from './plan.js';
import { pluginProcesses, send } from './processes.js';
import { POOL } from './subject.js';

/** @typedef {import('./subject.js').Subject} Subject */
/** @typedef {import('./ledger.js').Ledger} Ledger */

/** Callers at once: enough that the pool grows, and that calls wait in line. */
const CALLERS = { multiplexed: 32, serial: 8 };
const RECOVERY_ROUNDS = 12;

/**
 * Makes every call of a plan, and tells `onSettled` how each ended.
 * @param {Subject} subject @param {Iterable<import('./plan.js').Step>} steps One iterator, which all callers share.
 * @param {Ledger} ledger @param {(outcome: string) => void} onSettled
 */
export async function drive(subject, steps, ledger, onSettled = () => {}) {
  const caller = async () => {
    for (const step of steps) {
      const { fault, signal, chance } = step;
      if (fault && (!signal || signalOne(signal, chance))) count(ledger.faults, fault);
      const outcome = await subject.call(step);
      onSettled(outcome);
      if (outcome === 'lost') return;
      // A refusal is immediate, and would use up the plan.
      if (outcome === 'crash-loop') await delay(100);
    }
  };
  await Promise.all(Array.from({ length: CALLERS[subject.name] }, caller));
}

/** @param {NodeJS.Signals} signal @param {number} chance */
function signalOne(signal, chance) {
  const pids = pluginProcesses();
  const pid = pids[chance % pids.length];
  return pid !== undefined && send(pid, signal);
}

/**
 * Stops every process for good, and requires that small calls are soon answered again. They never fill a pipe, so
 * nothing but its silence gives a stalled process away.
 * @param {Subject} subject @param {Ledger} ledger
 */
export async function requireRecovery(subject, ledger) {
  for (const pid of pluginProcesses()) send(pid, 'SIGSTOP');
  for (let round = 0; round < RECOVERY_ROUNDS; round++) {
    const calls = Array.from({ length: POOL }, (_, n) => subject.call(plainStep(`recovery ${round} ${n}`)));
    const outcomes = await Promise.all(calls);
    if (outcomes.every((outcome) => outcome === 'answered')) return;
    if (outcomes.includes('crash-loop')) await delay(100);
  }
  ledger.flaw('stalled processes were not replaced', subject.name);
}

/** Calls without faults, which leave the same processes running. @param {number} calls */
export function* calm(calls) {
  for (let n = 0; n < calls; n++) {
    const step = plainStep(`calm ${n}`);
    yield { ...step, order: { ...step.order, asks: n % 5 === 0, ticks: n % 10 === 1 ? 3 : 0 } };
  }
}
