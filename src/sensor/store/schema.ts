import { InputError } from "../../base/errors.js";
import type { Database } from "./database.js";

/** "gwat", by which `file` and we know a store from another program's database. */
const APPLICATION_ID = 0x67776174;

const recordTable = (name: string, columns: string) => `
  CREATE TABLE ${name} (
    number INTEGER PRIMARY KEY, sensor TEXT NOT NULL, id TEXT NOT NULL, written REAL NOT NULL,
    ${columns}, body TEXT NOT NULL, UNIQUE (id, sensor)
  );`;

const attachmentTable = (name: string, type: string) => `
  CREATE TABLE ${name} (number INTEGER PRIMARY KEY REFERENCES incidents ON DELETE CASCADE, body ${type} NOT NULL);`;

/**
 * Entry n takes a store of format n to the next. A released entry never changes.
 * `written` is on the store's own clock (see running-time.ts), and `body` is JSON unless it is a blob.
 */
const MIGRATIONS = [
  `
  PRAGMA application_id = ${APPLICATION_ID};
  CREATE TABLE incidents (
    number INTEGER PRIMARY KEY AUTOINCREMENT, sensor TEXT NOT NULL, id TEXT NOT NULL, written REAL NOT NULL,
    class TEXT NOT NULL, severity INTEGER NOT NULL, review TEXT NOT NULL, is_open INTEGER NOT NULL,
    first_seen REAL NOT NULL, last_seen REAL NOT NULL, suspect TEXT NOT NULL,
    suspect_device TEXT, victim_device TEXT, words TEXT NOT NULL, UNIQUE (id, sensor)
  );
  CREATE INDEX incidents_by_review ON incidents (review, severity, number DESC);
  CREATE INDEX incidents_by_suspect ON incidents (suspect);
  CREATE INDEX incidents_by_time ON incidents (last_seen, class);
  ${attachmentTable("incident_bodies", "TEXT")}
  ${attachmentTable("incident_flows", "TEXT")}
  ${attachmentTable("incident_captures", "BLOB")}
  ${["devices", "blocks", "silences", "notices"].map((name) => recordTable(name, "time REAL NOT NULL, words TEXT NOT NULL")).join("")}
  CREATE INDEX notices_by_time ON notices (time);
  CREATE INDEX blocks_by_time ON blocks (time);
  CREATE TABLE traffic (
    number INTEGER PRIMARY KEY, sensor TEXT NOT NULL, written REAL NOT NULL, start REAL NOT NULL, seconds REAL NOT NULL,
    packets REAL NOT NULL, bytes REAL NOT NULL, flows REAL NOT NULL, UNIQUE (start, sensor)
  );
  CREATE TABLE samples (number INTEGER PRIMARY KEY AUTOINCREMENT, written REAL NOT NULL, flows INTEGER NOT NULL, body BLOB NOT NULL);
  CREATE TABLE journal (number INTEGER PRIMARY KEY AUTOINCREMENT, written REAL NOT NULL, writer TEXT NOT NULL, body TEXT NOT NULL);
  CREATE TABLE readers (name TEXT PRIMARY KEY, position INTEGER NOT NULL);
  CREATE TABLE memory (name TEXT PRIMARY KEY, body TEXT NOT NULL);
  `,
];

const formatOf = (database: Database) => database.value<number>("PRAGMA user_version") ?? 0;

/** Refuses a database that `migrate` could not bring to today's format. */
export function checkFormat(database: Database, path: string, migrations: readonly string[] = MIGRATIONS): void {
  const isEmpty = database.value("SELECT count(*) FROM sqlite_schema") === 0;
  if (!isEmpty && database.value("PRAGMA application_id") !== APPLICATION_ID) {
    throw new InputError(`${path} is another program's database. Choose another state folder.`);
  }
  if (formatOf(database) > migrations.length) {
    throw new InputError(
      `${path} was written by a newer greywatch (format ${formatOf(database)}). Upgrade greywatch to open it.`,
    );
  }
}

/** Brings a store to today's format, wholly or not at all. */
export function migrate(database: Database, path: string, migrations: readonly string[] = MIGRATIONS): void {
  checkFormat(database, path, migrations);
  if (formatOf(database) === migrations.length) return;
  database.transaction(() => {
    for (const migration of migrations.slice(formatOf(database))) database.script(migration);
    database.script(`PRAGMA user_version = ${migrations.length}`);
  });
}
