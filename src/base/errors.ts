import { distance } from "fastest-levenshtein";

/** Bad usage or bad input. The message says where the fault is and what to do; the command exits with 2. */
export class InputError extends Error {
  override readonly name = "InputError";
}

/** The reader of an output has left. The command ends quietly. */
export class ClosedPipeError extends Error {}

/** " Did you mean "x"?" when one of the choices is a likely intent, else nothing. */
export function didYouMean(given: string, choices: readonly string[]): string {
  const wanted = given.toLowerCase();
  const lettersOf = (word: string) => [...word].sort().join("");
  const near = choices
    .map((choice) => ({ choice, slips: distance(wanted, choice.toLowerCase()) }))
    .filter(({ slips }) => slips <= Math.max(2, wanted.length / 3))
    // Two letters swapped are one slip.
    .map(({ choice, slips }) => ({ choice, slips: slips - +(lettersOf(choice.toLowerCase()) === lettersOf(wanted)) }))
    .filter(({ slips }) => slips < wanted.length)
    .sort((one, other) => one.slips - other.slips);
  return near.length > 0 ? ` Did you mean "${near[0].choice}"?` : "";
}

interface Named {
  readonly name: string;
  /** What others call it, in lower case and without punctuation. Only a hint: it is not accepted. */
  readonly knownAs?: RegExp;
}

/** The member of a list that has this name, or an error that lists the choices. */
export function findByName<Item extends Named>(list: readonly Item[], name: string, what: string): Item {
  const found = list.find((item) => item.name.toLowerCase() === name.trim().toLowerCase());
  if (found) return found;
  const names = list.map((item) => item.name);
  const meant = list.find(({ knownAs }) => knownAs?.test(name.toLowerCase().replace(/[^a-z\d]/g, "")));
  throw new InputError(
    `There is no ${what} "${name}".${didYouMean(meant?.name ?? name, names)} Choose from: ${names.join(", ")}.`,
  );
}
