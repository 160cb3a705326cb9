import { execFile } from "node:child_process";
import { X509Certificate } from "node:crypto";
import { readFile } from "node:fs/promises";
import { isIP } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { InputError } from "../base/errors.js";
import { ownAddresses } from "../base/hosts.js";
import { writeAtomically } from "../base/output-file.js";
import { type Identity, readIdentity } from "../base/pem-files.js";
import type { PageSettings } from "../sensor/page-settings.js";
import { isEverywhere, isLoopback } from "./names.js";

/** Where a certificate that is made here is kept. A rehearsal only reads there. */
export interface Keeping {
  readonly folder: string;
  readonly isRehearsal?: boolean;
}

/** Apple's systems refuse a server's certificate that lasts longer. */
const DAYS = 825;
const RENEWAL_MILLISECONDS = 30 * 86_400_000;

/** Node can read certificates, but not make them. */
async function makePem(names: readonly string[]): Promise<string> {
  const alternatives = names.map((name) => `${isIP(name) ? "IP" : "DNS"}:${name}`);
  const extensions = [`subjectAltName=${alternatives}`, "basicConstraints=CA:FALSE", "extendedKeyUsage=serverAuth"];
  const { stdout } = await promisify(execFile)("openssl", [
    ...`req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -days ${DAYS}`.split(" "),
    ...["-subj", "/CN=greywatch", ...extensions.flatMap((extension) => ["-addext", extension])],
  ]).catch((error) => {
    const cause = error.code === "ENOENT" ? "openssl is not installed" : String(error.stderr).trim();
    throw new InputError(`Cannot make a certificate for the page: ${cause}. Name your own under page.tls.`);
  });
  return stdout;
}

function serves(pem: string, names: readonly string[]): boolean {
  try {
    const certificate = new X509Certificate(pem);
    const covers = (name: string) => (isIP(name) ? certificate.checkIP(name) : certificate.checkHost(name));
    return Date.parse(certificate.validTo) - Date.now() > RENEWAL_MILLISECONDS && names.every(covers);
  } catch {
    return false;
  }
}

/** A self-signed certificate. It is kept for as long as it serves `names`, so that a browser asks about it once. */
async function ownIdentity({ folder, isRehearsal }: Keeping, names: readonly string[], addresses: readonly string[]) {
  const path = join(folder, "page.pem");
  const kept = await readFile(path, "utf8").catch(() => "");
  const pem = serves(kept, names) ? kept : await makePem([...new Set([...names, ...addresses])]);
  if (pem !== kept && !isRehearsal) await writeAtomically(path, (write) => write(pem), 0o600);
  return { cert: pem, key: pem };
}

/** What a server on `address` shows its clients, unless it speaks plain HTTP. */
export async function identityFor(tls: PageSettings["tls"], address: string, names: string[], keeping: Keeping) {
  if (typeof tls === "object") return readIdentity(tls.certificate, tls.key);
  if (tls === false || (tls === "auto" && isLoopback(address))) return undefined;
  return ownIdentity(keeping, names, isEverywhere(address) ? ownAddresses().map((own) => own.address) : []);
}

export const fingerprintOf = ({ cert }: Identity) => new X509Certificate(cert).fingerprint256;
