// The kinds of value that the parts of the settings file share.
import { z } from "zod";
import { DURATION_HINT, parseDuration, parseSize } from "../base/units.js";
import { AddressRange } from "../flow/address-range.js";

function parsed<Value>(parse: (text: string) => Value | undefined, hint: string) {
  return z.union([z.string(), z.number()], hint).transform((given, context) => {
    const value = parse(String(given));
    if (value === undefined) context.addIssue({ code: "custom", message: hint });
    return value as Value;
  });
}

export interface Endpoint {
  /** Absent where only a port was given. */
  readonly host?: string;
  readonly port: number;
}

/** "2055", "0.0.0.0:2055", "[::1]:2055". */
export function parseEndpoint(text: string): Endpoint | undefined {
  const [, bracketed, plain, port] = /^(?:(?:\[([\da-f:.]+)\]|([\w.-]*)):)?(\d{1,5})$/i.exec(text.trim()) ?? [];
  return port && +port < 65536 ? { host: bracketed ?? (plain || undefined), port: +port } : undefined;
}

/** In seconds. */
export const duration = parsed((text) => parseDuration(text) || undefined, DURATION_HINT);

/** In bytes. */
export const size = parsed((text) => parseSize(text) || undefined, "Give a size such as 200MB or 2GB.");

export const endpoint = parsed(
  parseEndpoint,
  "Give a port, or a host and a port such as 127.0.0.1:2055 or [::1]:2055.",
);

/** An address or a range, as it was written. */
export const network = parsed(
  (text) => AddressRange.parse(text) && text.trim(),
  "Give an address or a range, such as 192.168.1.7, 192.168.1.0/24 or 2001:db8::/48.",
);

/** Only a shell knows ~ for the home folder. We would make a folder of that name. */
export const pathToMake = z
  .string()
  .min(1)
  // biome-ignore lint/suspicious/noTemplateCurlyInString: that is how the file spells it
  .refine((path) => !/^~(\/|$)/.test(path), "Write the whole path, or ${HOME} in place of ~.");

/** A list, or its only member by itself. */
export const listOf = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((given) => (Array.isArray(given) ? given : given === null ? [] : [given]), z.array(item));
