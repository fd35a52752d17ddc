import { parentPort, workerData } from 'node:worker_threads';
import sqlite from 'node-sqlite3-wasm';
import { QUERY_MEMORY } from '../limits.js';
import { ProjectError } from '../project-error.js';
import { boundMemory } from './memory.js';
import type { Answer, Contents, Query, Table } from './messages.js';
import { select } from './select.js';
import { createTables } from './tables.js';

const CAUSES = new Map([
  ['out of memory', `the query needs more than ${QUERY_MEMORY} bytes of memory`],
  ['attempt to write a readonly database', 'a model must be read-only'],
]);

function answer(work: () => Table): void {
  let outcome: Answer;
  try {
    outcome = work();
  } catch (error) {
    // Anything else may have left SQLite half-way through a call, so it ends the thread.
    if (!(error instanceof ProjectError || error instanceof sqlite.SQLite3Error)) throw error;
    outcome = { failure: CAUSES.get(error.message) ?? error.message };
  }
  parentPort?.postMessage(outcome);
}

const database = new sqlite.Database(':memory:');

answer(() => {
  createTables(database, workerData as Contents);
  database.exec('pragma query_only = on');
  boundMemory();
  return { columns: [], rows: [] };
});

parentPort?.on('message', (query: Query) => answer(() => select(database, query)));
