import { access, constants, type FileHandle, mkdir, open, stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { z } from "zod";
import { explainFileError } from "../../base/input-file.js";
import { checkFolder } from "../../base/output-file.js";
import { Turns } from "../../base/turns.js";
import { pathToMake } from "../setting-kinds.js";
import { jsonLine, messageOf } from "./events.js";
import { defineKind } from "./kind.js";
import { wishSettings } from "./wishes.js";

const LINE_START = '{"timestamp":"';
const TAIL_BYTES = 65_536;

const SETTINGS = z.strictObject({
  path: pathToMake.describe("The file that events are added to."),
  ...wishSettings("warnings", "new-device"),
});

/** Removes the half line that a crash left, whose event is sent again. Another's last line is ended and kept. */
async function mendEnd(file: FileHandle): Promise<void> {
  const { size } = await file.stat();
  const { buffer, bytesRead } = await file.read(Buffer.alloc(TAIL_BYTES), { position: Math.max(0, size - TAIL_BYTES) });
  const tail = buffer.toString("latin1", 0, bytesRead);
  const rest = tail.slice(tail.lastIndexOf("\n") + 1);
  if (rest === "") return;
  // After a power cut, blocks that were never written read as zeros.
  const isTorn = LINE_START.startsWith(rest.slice(0, LINE_START.length).replace(/\0+$/, ""));
  await (isTorn ? file.truncate(size - rest.length) : file.appendFile("\n"));
}

async function appendWhole(file: FileHandle, lines: string): Promise<void> {
  const { size } = await file.stat();
  try {
    await file.appendFile(lines);
    await file.datasync();
  } catch (error) {
    if ((await file.stat()).size > size) await file.truncate(size);
    throw error;
  }
}

async function isThere(path: string): Promise<boolean> {
  const existing = await stat(path).catch(() => undefined);
  if (existing && !existing.isFile()) throw new Error(`${path} is not a plain file`);
  return existing !== undefined;
}

async function rehearse(path: string): Promise<void> {
  if (!(await isThere(path))) return checkFolder(dirname(path), path);
  await access(path, constants.R_OK | constants.W_OK).catch((error) => {
    throw explainFileError(error, "write", path);
  });
}

/** The file is open only while it is written, so it may be rotated in any way at any time. */
async function append(path: string, lines: string): Promise<void> {
  if (!(await isThere(path))) await mkdir(dirname(path), { recursive: true });
  const file = await open(path, "a+", 0o600);
  try {
    await mendEnd(file);
    if (lines) await appendWhole(file, lines);
  } finally {
    await file.close();
  }
}

/** By file. After a reload, a new output must not take the old one's write for a torn line. */
const turns = new Map<string, Turns>();

function appendInTurn(path: string, lines: string): Promise<void> {
  const turn = turns.get(path) ?? new Turns();
  turns.set(path, turn);
  return turn.take(() => append(path, lines)).catch((error) => Promise.reject(explainFileError(error, "write", path)));
}

export const eveFile = defineKind("Files of EVE events.", "path", SETTINGS, ({ path }, sensor) => {
  const write = (lines: string) => appendInTurn(path, lines);
  return {
    address: resolve(path),
    rehearse: () => rehearse(path),
    open: () => write(""),
    send: (entries) => write(entries.map(({ news }) => `${jsonLine(messageOf(news, sensor).event)}\n`).join("")),
  };
});
