import { basename } from "node:path";
import { parseNumber, spellNumber } from "./cells.js";
import { ABBREVIATIONS, COLUMN_SPELLINGS } from "./column-spellings.js";
import { withoutEndings } from "./file-endings.js";

/** The words of a name, in lower case: "TotLen Fwd_Pkts" gives tot, len, fwd, pkts. */
export function nameWords(name: string): string[] {
  const spaced = name.normalize("NFKC").replace(/([a-z])([A-Z])/g, "$1 $2");
  return spaced.toLowerCase().match(/[a-z\d%#\u00c0-\u1fff\u3040-\ud7ff]+/g) ?? [];
}

/** Equal for names that differ only in case, spacing and punctuation. */
export const columnKey = (name: string) => nameWords(name).join("");

const SHORT_FORMS = new RegExp(Object.keys(ABBREVIATIONS).join("|"), "g");
const abbreviate = (name: string) => columnKey(name).replace(SHORT_FORMS, (word) => ABBREVIATIONS[word]);
const ALIASES = new Map(
  COLUMN_SPELLINGS.flatMap(([usual, ...others]) => others.map((other) => [abbreviate(other), abbreviate(usual)])),
);

/** Equal for all the names that releases of the known data sets give to one column. */
function aliasKey(name: string): string {
  const key = abbreviate(name);
  return ALIASES.get(key) ?? key;
}

/** Looks up many names in one header. The closest spelling wins; -1 means none. */
export function columnFinder(names: readonly string[]): (name: string) => number {
  const keys = [(name: string) => name.trim(), (name: string) => name.trim().toLowerCase(), columnKey, aliasKey];
  const places: Map<string, number>[] = [];
  return (name) => {
    for (const [level, key] of keys.entries()) {
      places[level] ??= new Map(names.map((each, place) => [key(each) || each, place] as const).reverse());
      const place = places[level].get(key(name) || name);
      if (place !== undefined) return place;
    }
    return -1;
  };
}

/** The place of each wanted name, or -1. Names such as "rate+" and "rate-" never stand in for each other. */
export function findColumns(names: readonly string[], wanted: readonly string[]): number[] {
  const places = wanted.map(columnFinder(names));
  const claims = wanted.map((name, index) => `${places[index]} ${columnKey(name)}`);
  const claimants = new Map<string, Set<string>>();
  for (const [index, claim] of claims.entries())
    claimants.set(claim, (claimants.get(claim) ?? new Set()).add(wanted[index]));
  return places.map((place, index) =>
    claimants.get(claims[index])?.size === 1 || names[place] === wanted[index] ? place : -1,
  );
}

/** The place of a column among `names`, by its name or a known other spelling, or -1. */
export const findColumn = (names: readonly string[], name: string) => columnFinder(names)(name);

/** Equal for spellings of one category: case and padding do not count, and 6.0 is 6. */
export function categoryKey(text: string): string {
  if (/^(?!true$|false$)[a-z][a-z\d_./-]*$/.test(text)) return text;
  const trimmed = text.normalize("NFKC").trim();
  const value = parseNumber(trimmed);
  return value === undefined ? trimmed.toLowerCase().replace(/\s+/g, " ") : spellNumber(value);
}

/** Equal for spellings of one class: nor do spaces, dots, underscores or dashes count, however garbled. */
export function classKey(text: string): string {
  const key = categoryKey(text);
  if (parseNumber(key) !== undefined) return key;
  return key.replace(/ï¿1⁄2|â€[“”]|[-\s_.?\u0096\u0097\u2010-\u2015\u2212\ufffd]/g, "") || key;
}

/** The class that a file is named after, without part numbers: "1.mirai.scan.csv", "Recon-OS_Scan2_train.pcap.csv". */
export function classOfFile(path: string): string {
  // N-BaIoT names the botnet only in the folder.
  const stem = withoutEndings(basename(path.replace(/(gafgyt|mirai)_attacks[\\/](?=[^\\/]+$)/, "$1.")));
  return stem.replace(/^\d+[._ -]|[._ -]?\d*([._ -](train|test))?$/gi, "") || stem;
}

/** Trimmed and distinct names: a twin gets ".1", as pandas would give it, and a blank one its position. */
export function distinctNames(header: readonly string[]): string[] {
  const taken = new Set<string>();
  const twins = new Map<string, number>();
  return header.map((cell, place) => {
    const base = cell.replace(/\s+/g, " ").trim() || `Unnamed: ${place}`;
    let name = base;
    while (taken.has(name)) {
      twins.set(base, (twins.get(base) ?? 0) + 1);
      name = `${base}.${twins.get(base)}`;
    }
    taken.add(name);
    return name;
  });
}
