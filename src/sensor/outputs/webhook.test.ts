import { readFileSync } from "node:fs";
import fc from "fast-check";
import { DOMParser } from "linkedom";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { describeNeeding } from "../../../test/support/needs.js";
import {
  certificate,
  HOSTILE_NAME,
  numbered,
  numbersOf,
  soon,
  startOutputs,
  webServer,
} from "../../../test/support/output-servers.js";
import { printable } from "../../base/text.js";
import { messageOf } from "./events.js";
import { OUTPUT_SETTINGS } from "./settings.js";
import { fillFor, fillHeader } from "./template.js";

const NAME = "{{event.greywatch.suspect.name}}";
const named = (name, number = 1) => numbered(number, { suspect: { address: "192.168.1.66", name } });

async function requestFor(webhook, news = named(HOSTILE_NAME)) {
  const server = await webServer();
  const { outputs, tell } = startOutputs({ webhook: { ...webhook, url: server.url } });
  tell(news);
  await outputs.drain();
  return server.requests[0];
}

describe("a template", () => {
  it("gives back any name whole to a reader of its type", () => {
    const names = fc.oneof(fc.constant(HOSTILE_NAME), fc.string(), fc.string({ unit: "binary" }));
    const property = fc.property(names, (given) => {
      const [message, name] = [messageOf(named(given), "gateway"), given.toWellFormed()];
      const json = fillFor("application/json")(`{"a": "\\"${NAME}", "b": ${NAME}, "c": {{event.none}}}`, message);
      expect(JSON.parse(json)).toEqual({ a: `"${name}`, b: name, c: null });
      const form = fillFor("application/x-www-form-urlencoded")(`a=${NAME}&b=1`, message);
      expect(Object.fromEntries(new URLSearchParams(form))).toEqual({ a: name, b: "1" });
      const xml = new DOMParser().parseFromString(fillFor("text/xml")(`<a>${NAME}</a>`, message), "text/xml");
      expect(xml.documentElement.textContent).toBe(printable(name));
      expect(fillHeader(NAME, message)).toMatch(/^[ -~]*$/);
      expect(fillFor("text/plain")("{{text}}", message)).not.toMatch(/[\n<>@[\]]/);
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it("leaves no encoded word in a header", () => {
    expect(fillHeader(NAME, messageOf(named("=?UTF-8?B?QGFsbA==?="), ""))).toBe("=\\u003fUTF-8?B?QGFsbA==\\u003f=");
  });

  it("ends a reason before the next sentence begins", () => {
    expect(messageOf(numbered(1, { reasons: ["599 ports in 6 s"] }), "").text).toMatch(/ 599 ports in 6 s\.$/);
  });

  it("reaches nothing but the event's own fields", () => {
    expect(fillHeader("{{event.constructor.name}}{{event.src_ip.length}}", messageOf(numbered(1), ""))).toBe("");
  });
});

describe("the manual", () => {
  const page = readFileSync("docs/alerts.md", "utf8");
  const examples = Array.from(page.matchAll(/```yaml\n(.*?)```/gs), ([, text]) => parse(text).outputs);
  const recipe = (host) => examples.findLast(({ webhook }) => webhook?.url?.includes(host)).webhook;

  it("has only valid settings", () => {
    expect(examples.length).toBeGreaterThan(3);
    for (const example of examples) OUTPUT_SETTINGS.parse(example);
  });

  it("has a recipe for ntfy", async () => {
    const { headers, body } = await requestFor(recipe("ntfy"), numbered(1));
    expect(headers).toMatchObject({ title: "Scan from 192.168.1.66", priority: "4" });
    expect([headers["content-type"], body]).toEqual([
      "text/plain; charset=utf-8",
      "Scan from 192.168.1.66 (camera, 02:00:00:00:00:66) to 192.168.1.10. It tried 1,000 ports on one host in 5 s.",
    ]);
  });

  it("has one for Slack, in which a name calls nobody", async () => {
    const { headers, body } = await requestFor(recipe("slack"));
    expect(headers["content-type"]).toBe("application/json");
    expect(JSON.parse(body).text).toContain("＜!channel＞ ＠all");
  });
});

describe("a server", () => {
  async function setUp(answer, more = {}) {
    const server = await webServer(answer);
    const webhook = { url: `${server.url}/s3cr3t`, headers: { Authorization: "s3cr3t" }, ...more };
    return { server, ...startOutputs({ webhook }), numbers: () => numbersOf(server.events()) };
  }

  it("that redirects is not followed, nor quoted", async () => {
    const other = await webServer();
    const { outputs, tell, log } = await setUp(() => [307, { location: `${other.url}/s3cr3t` }]);
    tell(1);
    await outputs.drain();
    expect([other.requests, log]).toEqual([[], [expect.stringMatching(/307, and redirects are not followed/)]]);
    expect(log[0]).not.toContain("s3cr3t");
  });

  it("that never answers is timed out", async () => {
    const { tell, causes } = await setUp(() => undefined, { timeout: "0.1s" });
    tell(1);
    await soon(causes).toMatch(/No answer came within 0.1 s/);
  });

  it("that always refuses one alert gets the later ones, and a notice of it", async () => {
    const { server, tell, numbers, causes } = await setUp(({ body }) => (body.includes("<script>") ? 403 : 200));
    tell(named(HOSTILE_NAME));
    await soon(causes).toMatch(/403/);
    tell(2);
    await soon(() => server.events().at(-1)?.greywatch.text).toMatch(/gave up 1 alert.*403/);
    expect([numbers(), causes()]).toEqual([[2], ""]);
  });

  it.each([401, 429, 500, 503])("that answers %i for a while gets all, in order", async (status) => {
    let failures = 5;
    const { outputs, tell, numbers } = await setUp(() => (failures-- > 0 ? status : 200));
    tell(1, 2, 3);
    for (let round = 0; round < 6; round++) await outputs.drain();
    expect(numbers()).toEqual([1, 2, 3]);
  });

  it("that asks for a pause gets it", async () => {
    const times = [];
    const { tell } = await setUp(() => (times.push(performance.now()) === 1 ? [429, { "retry-after": "1" }] : 200));
    tell(1);
    await soon(() => times.length).toBe(2);
    expect(times[1] - times[0]).toBeGreaterThan(950);
  });
});

describeNeeding(["openssl"], "over TLS", () => {
  it("only a trusted server is called, with the URL's credentials", async () => {
    const { cert, pem } = certificate();
    const server = await webServer(undefined, pem);
    const url = server.url.replace("//", "//me:p%40ss@");
    const { outputs, tell, causes } = startOutputs({ webhook: [url, { url, tls: { ca: cert } }] });
    tell(1);
    await outputs.drain();
    expect(server.requests).toMatchObject([{ headers: { authorization: `Basic ${btoa("me:p@ss")}` } }]);
    expect(causes()).toMatch(/self-signed certificate/);
  });
});
