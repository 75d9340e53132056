import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { certificate } from "../../../components/plugin/handlers/certificate.ts";

/** A key pair in the folder `path`. A server's is for loopback. */
export async function issue(path, usage, issuer?) {
  const commonName = usage === "server" ? "127.0.0.1" : basename(path);
  const made = await certificate.create({ path, commonName, usage, issuer });
  return { path, ...made, cert: made.certificate, key: readFileSync(`${path}/tls.key`) };
}
