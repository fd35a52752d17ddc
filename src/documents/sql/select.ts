import type { Database, Statement } from 'node-sqlite3-wasm';
import { QUERY_BYTES, QUERY_ROWS } from '../limits.js';
import { ProjectError } from '../project-error.js';
import type { Cell, Query, Table } from './messages.js';
import { prepare } from './prepare.js';
import { tokens, unquoted } from './tokens.js';

/** SQLite offers each PRAGMA as a table too. */
function refusePragmas(database: Database, sql: string): void {
  const pragmas = new Set(database.all('pragma pragma_list').map(({ name }) => `pragma_${name}`));
  const used = tokens(sql).find(({ text }) => pragmas.has(unquoted(text).toLowerCase()));
  if (used) throw new ProjectError(`a model may not use a PRAGMA, and this has ${used.text}`);
}

/**
 * Has the statement key its rows by position, and returns the names. The library has no public way to do so,
 * and its objects lose a column named "__proto__" and the place of one named "2024".
 */
function takeColumnNames(statement: Statement): string[] {
  const inner = statement as Statement & { _getColumnNames(): string[] };
  const names = inner._getColumnNames();
  inner._getColumnNames = () => Object.keys(names);
  return names;
}

function cell(value: unknown, column: string | undefined): Cell {
  if (value === null || typeof value === 'string') return value;
  if (typeof value === 'number' && Number.isFinite(value)) return value;
  const subject = `the column ${JSON.stringify(column)}`;
  if (typeof value === 'number') throw new ProjectError(`${subject} is infinite, which JSON cannot hold`);
  if (typeof value === 'bigint') throw new ProjectError(`${subject} is ${value}, beyond 53 bits. Cast it to text.`);
  throw new ProjectError(`${subject} is a blob, which JSON cannot hold. Use hex(), or cast it to text.`);
}

function jsonBytes(value: Cell): number {
  // Escaping can make a string six times as long, so one that is already too long is not tried.
  if (typeof value === 'string' && value.length > QUERY_BYTES) return value.length;
  return Buffer.byteLength(JSON.stringify(value));
}

/** Runs a query, and stops at the first row that takes it past a limit. */
export function select(database: Database, { sql, parameters }: Query): Table {
  refusePragmas(database, sql);
  const statement = prepare(database, sql);
  try {
    const columns = takeColumnNames(statement);
    const keyBytes = columns.reduce((sum, name) => sum + jsonBytes(name) + ':,'.length, '{}'.length);
    const rows: Cell[][] = [];
    let bytes = 0;
    for (const found of statement.iterate(parameters)) {
      if (rows.length === QUERY_ROWS) throw new ProjectError(`the result has more than ${QUERY_ROWS} rows`);
      const row = Object.values(found).map((value, position) => cell(value, columns[position]));
      bytes += keyBytes;
      for (const value of row) {
        bytes += jsonBytes(value);
        if (bytes > QUERY_BYTES) throw new ProjectError(`the result is more than ${QUERY_BYTES} bytes`);
      }
      rows.push(row);
    }
    return { columns, rows };
  } finally {
    // After a failed step this throws that step's error once more.
    statement.finalize();
  }
}
