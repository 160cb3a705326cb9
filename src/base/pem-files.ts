import { createPrivateKey, X509Certificate } from "node:crypto";
import { InputError } from "./errors.js";
import { readSmallFile } from "./input-file.js";

export interface Identity {
  readonly cert: string;
  readonly key: string;
}

export async function readIdentity(certificate: string, key: string): Promise<Identity> {
  const identity = { cert: await readSmallFile(certificate), key: await readSmallFile(key) };
  try {
    // TLS would take an empty file for none, and a key of another type for that of a second certificate.
    const isPair = new X509Certificate(identity.cert).checkPrivateKey(createPrivateKey(identity.key));
    if (!isPair) throw new Error("the key is that of another certificate");
    (await import("node:tls")).createSecureContext(identity);
    return identity;
  } catch (error) {
    throw new InputError(
      `${certificate} and ${key} are not a certificate and its unencrypted key in PEM: ${(error as Error).message}.`,
    );
  }
}

/** TLS would pass over a file with no certificate, and for an empty one trust the usual authorities. */
async function readAuthorities(path: string): Promise<string> {
  const pem = await readSmallFile(path);
  try {
    new X509Certificate(pem);
    return pem;
  } catch {
    throw new InputError(`${path} holds no certificate in PEM.`);
  }
}

/** A client's files. They are read for each connection, so that a renewed certificate needs no reload. */
export async function readTls({ ca, cert, key }: { ca?: string; cert?: string; key?: string } = {}) {
  const identity: Partial<Identity> = cert && key ? await readIdentity(cert, key) : {};
  return { ca: ca === undefined ? undefined : await readAuthorities(ca), ...identity };
}
