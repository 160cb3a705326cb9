import { printable } from "../../base/text.js";
import type { FlowCollector } from "../../flow/collector.js";
import { FlowRecord } from "../../flow/record.js";
import { AT, BadField, FIELDS, fillFlow, REQUIRED_FIELDS } from "./connection.js";

const UNREAD = -1;
/** Some shippers write `id.orig_h` as `id_orig_h`, or nest it. */
const keyOf = (name: string) =>
  name
    .trim()
    .toLowerCase()
    .replace(/^id[._]/, "");
const KEYS = FIELDS.map(keyOf);
const UNDERSCORED = FIELDS.map((field) => field.replace(".", "_"));

type JsonObject = Record<string, unknown>;
const isObject = (value: unknown): value is JsonObject => typeof value === "object" && value !== null;

/** Reads a Zeek conn log, TSV or JSON, piece by piece as it grows. It never throws: bad lines are counted. */
export class ConnLog {
  connections = 0;
  faults = 0;
  firstFault: { line: number; why: string } | undefined;
  /** Set if some entries are of another log, in words that follow the file's name. */
  otherLog: string | undefined;

  private line = 0;
  private separator = "\t";
  private unset = "-";
  private empty = "(empty)";
  /** For each column its place in FIELDS. Undefined before `#fields`, and "other" under another log's. */
  private places: number[] | "other" | undefined;
  private readonly entry = new Array<unknown>(FIELDS.length).fill(undefined);
  private readonly flow = new FlowRecord();

  constructor(private readonly collector: Pick<FlowCollector, "add" | "counts">) {}

  /** Takes whole lines, each ending in "\n". */
  read(text: string): void {
    for (let at = 0, end = text.indexOf("\n"); end >= 0; at = end + 1, end = text.indexOf("\n", at)) {
      this.line++;
      const line = text.slice(at, end).trim();
      if (line === "") continue;
      if (line[0] === "#") this.readDirective(line);
      else if (line[0] === "{" ? this.splitJson(line) : this.splitColumns(line)) this.addConnection();
    }
  }

  private readDirective(line: string): void {
    const [, name = "", value = ""] = /^#(\w+)\W(.*)$/s.exec(line) ?? [];
    const directive = name.toLowerCase();
    if (directive === "separator") {
      const stated = value
        .trim()
        .replace(/\\x([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
      this.separator = stated || "\t";
    }
    if (directive === "unset_field") this.unset = value.trim();
    if (directive === "empty_field") this.empty = value.trim();
    if (directive !== "fields") return;
    const places = value.split(this.separator).map((column) => KEYS.indexOf(keyOf(column)));
    const lacking = FIELDS.slice(0, REQUIRED_FIELDS).filter((_, place) => !places.includes(place));
    this.places = lacking.length > 0 ? "other" : places;
    if (lacking.length > 0) this.otherLog ??= `lacks ${lacking.join(", ")} in the #fields of line ${this.line}`;
  }

  private splitColumns(line: string): boolean {
    const { places, entry, separator } = this;
    if (places === undefined) return this.fault("is neither JSON nor below a plain #fields line");
    if (places === "other") return this.skipOtherLog();
    entry.fill(undefined);
    let at = 0;
    for (let column = 0; column < places.length; column++) {
      const next = line.indexOf(separator, at);
      const isLast = column === places.length - 1;
      if (next < 0 !== isLast) return this.fault(`does not have the ${places.length} fields that #fields names`);
      if (places[column] !== UNREAD) {
        const value = line.slice(at, isLast ? line.length : next).trim();
        if (value !== this.unset && value !== this.empty && value !== "") entry[places[column]] = value;
      }
      at = next + separator.length;
    }
    return true;
  }

  private splitJson(line: string): boolean {
    let object: JsonObject;
    try {
      object = JSON.parse(line);
    } catch {
      return this.fault("is not one whole JSON object");
    }
    const { entry } = this;
    for (let place = 0; place < FIELDS.length; place++) entry[place] = object[FIELDS[place]] ?? undefined;
    if (entry[AT["id.orig_h"]] === undefined) {
      const id = isObject(object.id) ? object.id : {};
      for (let place = AT["id.orig_h"]; place <= AT["id.resp_p"]; place++) {
        entry[place] = object[UNDERSCORED[place]] ?? id[KEYS[place]] ?? undefined;
      }
    }
    const { _path: path } = object;
    if (entry[AT.conn_state] !== undefined && (typeof path !== "string" || path === "conn")) return true;
    this.otherLog ??= typeof path === "string" ? `is Zeek's ${printable(path.slice(0, 40))} log` : "has no conn_state";
    return this.skipOtherLog();
  }

  private addConnection(): void {
    try {
      fillFlow(this.entry, this.flow);
    } catch (error) {
      if (!(error instanceof BadField)) throw error;
      this.fault(error.message);
      return;
    }
    this.connections++;
    this.collector.add(this.flow);
  }

  private skipOtherLog(): false {
    this.collector.counts.skipped.add("zeek_other_log");
    return false;
  }

  private fault(why: string): false {
    this.faults++;
    this.firstFault ??= { line: this.line, why };
    this.collector.counts.skipped.add("zeek_line_malformed");
    return false;
  }
}
