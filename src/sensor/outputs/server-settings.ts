// The settings of outputs that talk to a server.

import { z } from "zod";

function isUrlOf(schemes: readonly string[], text: string): boolean {
  try {
    const { protocol, hostname, username, password } = new URL(text);
    decodeURIComponent(username + password);
    return hostname !== "" && schemes.includes(protocol.slice(0, -1));
  } catch {
    return false;
  }
}

/** The message never quotes the URL, which may be a secret. */
export function serverUrl(schemes: readonly string[], example: string) {
  const hint = `Give a URL such as ${example}. It may begin with ${schemes.map((name) => `${name}://`).join(", ")}.`;
  return z.string(hint).refine((text) => isUrlOf(schemes, text), hint);
}

export const TLS = z
  .strictObject({
    ca: z.string().optional().describe("A PEM file of the authorities to trust, in place of the usual ones."),
    cert: z.string().optional().describe("A PEM file of this sensor's certificate, if the server asks for one."),
    key: z.string().optional().describe("A PEM file of that certificate's key."),
  })
  .refine(({ cert, key }) => !cert === !key, "Give both cert and key, or neither.")
  .optional()
  .describe("Certificates, for a URL that uses TLS.");

/** Certificates beside a plain URL would leave the operator believing that it is encrypted. */
export const tlsNeeds = (...schemes: string[]) =>
  z.refine<{ url: string; tls?: object }>(
    ({ url, tls }) => !tls || schemes.some((scheme) => url.trim().toLowerCase().startsWith(`${scheme}:`)),
    { path: ["tls"], message: `This URL is not encrypted. Begin it with ${schemes[0]}://, or leave tls out.` },
  );
