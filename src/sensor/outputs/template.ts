// Text with {{placeholders}}, whose values are escaped for where they land.
import { didYouMean } from "../../base/errors.js";
import { escapeMarkup, printable } from "../../base/text.js";
import { SEVERITY_NAMES } from "../../detect/words.js";
import { asAscii, jsonLine, type Message, messageOf } from "./events.js";
import { testAlert } from "./test-alert.js";

const PLACEHOLDER = /\{\{\s*([\w.]+)\s*\}\}/g;
const JSON_STRING_OR_PLACEHOLDER = new RegExp(`"(?:[^"\\\\]|\\\\.)*"|${PLACEHOLDER.source}`, "g");

/** For news, and for our severities from the worst, on ntfy's scale of 1 to 5. */
const PRIORITIES = [2, 5, 4, 3];

/** Chat services make mentions and links of these signs, so prose gets their wide forms. */
const withoutMarkup = (text: string) =>
  text.replace(/[<>[\]@]/g, (sign) => String.fromCharCode(sign.charCodeAt(0) + 0xfee0));

function valuesOf({ kind, topic, id, sensor, time, severity, title, text, event }: Message) {
  return {
    ...{ kind, topic, id, sensor, event },
    title: withoutMarkup(title),
    text: withoutMarkup(text),
    time: new Date(time * 1000).toISOString(),
    severity: severity ? SEVERITY_NAMES[severity] : "none",
    priority: PRIORITIES[severity ?? 0],
  };
}

export const sampleMessage = () => messageOf({ kind: "incident", change: "open", incident: testAlert() }, "sensor");

function valueAt(values: unknown, path: string): unknown {
  const step = (at: unknown, key: string) =>
    at && typeof at === "object" && Object.hasOwn(at, key) ? (at as Record<string, unknown>)[key] : undefined;
  return path.split(".").reduce(step, values);
}

const asText = (value: unknown) => (typeof value === "object" ? jsonLine(value) : String(value ?? "")).toWellFormed();

export type Fill = (template: string, message: Message) => string;

const filling =
  (escaped: (text: string) => string): Fill =>
  (template, message) => {
    const values = valuesOf(message);
    return template.replace(PLACEHOLDER, (_, path) => escaped(asText(valueAt(values, path))));
  };

const fillJsonString = filling((text) => jsonLine(text).slice(1, -1));

/** Inside quotes a value becomes part of the string. Outside, it is a JSON value of its own. */
const fillJson: Fill = (template, message) =>
  template.replace(JSON_STRING_OR_PLACEHOLDER, (piece, path) =>
    path ? jsonLine(valueAt(valuesOf(message), path) ?? null) : fillJsonString(piece, message),
  );

/** Some receivers, such as ntfy, decode RFC 2047's words, in which a name could hide any sign. */
export const fillHeader = filling((text) => asAscii(text).replaceAll("=?", "=\\u003f"));

export const isJson = (contentType: string) => /^[^;]*[/+-](nd)?json\s*(;|$)/i.test(contentType);

/** Undefined for a type whose escapes are not known. */
export function fillFor(contentType: string): Fill | undefined {
  const type = contentType.split(";")[0].trim().toLowerCase();
  if (isJson(type)) return fillJson;
  if (type === "application/x-www-form-urlencoded") return filling(encodeURIComponent);
  if (type === "text/plain") return filling(printable);
  if (!/[/+](xml|html)$/.test(type)) return undefined;
  // XML cannot hold the last two code points of the first plane at all.
  return filling((text) => escapeMarkup(text).replace(/[\ufffe\uffff]/g, "\ufffd"));
}

/** What is wrong with a template's placeholders, if anything. Fields of `event` vary, so any may be named. */
export function placeholderFault(template: string): string | undefined {
  const names = Object.keys(valuesOf(sampleMessage()));
  const paths = Array.from(template.matchAll(PLACEHOLDER), ([, path]) => path);
  const unknown = paths.find((path) => !names.includes(path) && !path.startsWith("event."));
  if (unknown) return `There is no {{${unknown}}}.${didYouMean(unknown, names)} Choose from: ${names.join(", ")}.`;
  const isMalformed = template.replace(PLACEHOLDER, "").includes("{{");
  return isMalformed ? "A placeholder is a name alone, such as {{text}} or {{event.src_ip}}." : undefined;
}
