import type { IncomingMessage } from "node:http";
import { z } from "zod";
import { hostOf } from "../../base/hosts.js";
import { readTls } from "../../base/pem-files.js";
import { duration } from "../setting-kinds.js";
import { messageOf } from "./events.js";
import { Exchanges, PATIENCE } from "./exchanges.js";
import { defineKind } from "./kind.js";
import { Busy, Refusal } from "./output.js";
import { serverUrl, TLS, tlsNeeds } from "./server-settings.js";
import { fillFor, fillHeader, isJson, placeholderFault, sampleMessage } from "./template.js";
import { wishSettings } from "./wishes.js";

const LONGEST_WAIT = 3600;
/** Answers that are about the URL, the sender or the moment, and never about one alert. */
const GENERAL_REFUSALS = [401, 404, 405, 407, 408, 410];

const FIELDS = z.strictObject({
  url: serverUrl(["https", "http"], "https://ntfy.example.org/alerts").describe("Only its host is ever shown."),
  method: z.enum(["POST", "PUT"]).default("POST").describe("The request's method."),
  headers: z
    .record(
      z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/),
      z
        .union([z.string(), z.number(), z.boolean()])
        .transform((value) => String(value).trim())
        .pipe(z.string().regex(/^[ -~]*$/, "A header is one line of ASCII.")),
    )
    .default({})
    .describe("Headers, whose values may hold placeholders."),
  body: z
    .union([z.string(), z.record(z.string(), z.unknown()), z.array(z.unknown())])
    .optional()
    .describe("A template, as text or as the structure of a JSON body. By default, the EVE event."),
  timeout: duration
    .pipe(z.number().max(300, "Give at most 5m."))
    .default(PATIENCE)
    .describe("How long the server may take to answer."),
  tls: TLS,
  ...wishSettings("warnings", "new-device", "summary"),
});

type Settings = z.infer<typeof FIELDS>;

/** Without a Content-Type, a body is JSON if it begins as JSON does, and else plain text. */
function bodyOf({ body = "{{event}}", headers }: Settings) {
  const template = typeof body === "string" ? body : JSON.stringify(body);
  const given = Object.entries(headers).find(([name]) => name.toLowerCase() === "content-type")?.[1];
  const looksJson = /^\s*(\{\s*"|\[\s*[{["]|\{\{\s*event\s*\}\}\s*$)/.test(template);
  const contentType = given ?? (looksJson ? "application/json" : "text/plain; charset=utf-8");
  return { template, contentType, fill: fillFor(contentType) };
}

function bodyFault(settings: Settings): string | undefined {
  const { template, contentType, fill } = bodyOf(settings);
  if (!fill) return `Values cannot be escaped for ${contentType}. Use JSON, a form, XML, HTML or text/plain.`;
  if (!isJson(contentType)) return typeof settings.body === "string" ? undefined : "Give this type of body as text.";
  try {
    JSON.parse(fill(template, sampleMessage()));
    return undefined;
  } catch {
    return "This is not JSON once its placeholders are filled.";
  }
}

const SETTINGS = FIELDS.check(tlsNeeds("https")).superRefine((settings, context) => {
  const report = (path: string[], message?: string) => message && context.addIssue({ code: "custom", path, message });
  report(["body"], placeholderFault(bodyOf(settings).template) ?? bodyFault(settings));
  for (const [name, value] of Object.entries(settings.headers)) report(["headers", name], placeholderFault(value));
});

/** Nothing that the server wrote is quoted, since it may repeat the URL or a token. */
function failureOf({ statusCode: status = 0, headers }: IncomingMessage): Error | undefined {
  if (status >= 200 && status < 300) return undefined;
  const answered = `The server answered ${status}`;
  if (status < 400) return new Error(`${answered}, and redirects are not followed. Give the URL that it leads to`);
  if (status === 429 || status === 503) {
    const after = headers["retry-after"] ?? "";
    const seconds = /^\d+$/.test(after) ? Number(after) : (Date.parse(after) - Date.now()) / 1000;
    return new Busy(answered, Math.min(LONGEST_WAIT, seconds || 0));
  }
  if (GENERAL_REFUSALS.includes(status)) return new Error(`${answered}. Check the URL and the credentials`);
  // A server's own fault mostly passes, so it has minutes before the alert is suspected.
  return new Refusal(answered, status < 500 ? 2 : 10);
}

export const webhook = defineKind("URLs to call.", "url", SETTINGS, (settings, sensor) => {
  const url = new URL(settings.url);
  const { template, contentType, fill } = bodyOf(settings);
  const exchanges = new Exchanges(settings.timeout);
  return {
    address: url.origin + url.pathname,
    host: hostOf(url),
    mostAtOnce: 1,
    rehearse: () => readTls(settings.tls),
    async send([{ news }]) {
      const message = messageOf(news, sensor);
      const given = Object.entries(settings.headers).map(([name, value]) => [name, fillHeader(value, message)]);
      const headers = { "user-agent": "greywatch", "content-type": contentType, ...Object.fromEntries(given) };
      const { request } = await (url.protocol === "https:" ? import("node:https") : import("node:http"));
      const options = { method: settings.method, headers, agent: false, ...(await readTls(settings.tls)) };
      await exchanges.run((settle) => {
        const call = request(url, options, (response) => settle(failureOf(response)));
        call.on("error", settle).end(fill?.(template, message));
        return () => call.destroy();
      });
    },
    close: async () => exchanges.close(),
  };
});
