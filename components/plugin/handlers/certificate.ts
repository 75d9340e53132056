import { createPrivateKey, KeyObject, webcrypto } from "node:crypto";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { isIP } from "node:net";
import { join } from "node:path";
import * as x509 from "@peculiar/x509";
import { hasContent, writePrivate } from "../../../lib/host/files.ts";
import type { Handler } from "../handler.ts";

export interface Inputs {
  /** Receives `tls.crt` and `tls.key`. */
  path: string;
  /** For a server, the address or name that its clients dial. */
  commonName: string;
  groups?: string[];
  usage: "authority" | "server" | "client";
  /** Left out for a self-signed authority. */
  issuer?: { path: string; certificate: string };
}

const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const dayMs = 24 * 3600 * 1000;
const { subtle } = webcrypto;

function extensionsFor(usage: Inputs["usage"], name: string): x509.Extension[] {
  const { digitalSignature, keyCertSign } = x509.KeyUsageFlags;
  if (usage === "authority") {
    return [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(digitalSignature | keyCertSign, true),
    ];
  }
  const signs = new x509.KeyUsagesExtension(digitalSignature, true);
  if (usage === "client") {
    return [signs, new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.clientAuth])];
  }
  return [
    signs,
    new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
    new x509.SubjectAlternativeNameExtension([{ type: isIP(name) ? "ip" : "dns", value: name }]),
  ];
}

function readSigningKey(path: string): Promise<webcrypto.CryptoKey> {
  const key = createPrivateKey(readFileSync(join(path, "tls.key"))).export({ format: "jwk" });
  return subtle.importKey("jwk", key, algorithm, false, ["sign"]);
}

/** A key pair on disk. Only the certificate is an output, so the key stays out of the state. */
export const certificate: Handler<Inputs, { certificate: string }> = {
  async create({ path, commonName, groups = [], usage, issuer }) {
    const keys = await subtle.generateKey(algorithm, true, ["sign", "verify"]);
    const subject = new x509.Name([
      ...groups.map((group) => ({ O: [group] })),
      { CN: [commonName] },
    ]);
    const issued = await x509.X509CertificateGenerator.create({
      subject,
      issuer: issuer ? new x509.X509Certificate(issuer.certificate).subjectName : subject,
      notBefore: new Date(Date.now() - dayMs),
      notAfter: new Date(Date.now() + 3650 * dayMs),
      extensions: extensionsFor(usage, commonName),
      publicKey: keys.publicKey,
      signingKey: issuer ? await readSigningKey(issuer.path) : keys.privateKey,
      signingAlgorithm: algorithm,
    });
    const pem = `${issued.toString("pem")}\n`;
    const key = KeyObject.from(keys.privateKey).export({ type: "sec1", format: "pem" });
    writePrivate(join(path, "tls.key"), key.toString());
    writePrivate(join(path, "tls.crt"), pem);
    return { certificate: pem };
  },
  exists: ({ path, certificate }) =>
    hasContent(join(path, "tls.crt"), certificate) && existsSync(join(path, "tls.key")),
  delete: ({ path }) => rmSync(path, { recursive: true, force: true }),
};
