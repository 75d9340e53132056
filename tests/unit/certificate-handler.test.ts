import { createPrivateKey, X509Certificate } from "node:crypto";
import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { certificate } from "../../components/plugin/handlers/certificate.ts";
import { useScratch } from "./support/scratch.ts";

const scratch = useScratch();
const [serverAuth, clientAuth] = ["1.3.6.1.5.5.7.3.1", "1.3.6.1.5.5.7.3.2"];

async function issue(name, inputs = {}) {
  const all = { path: scratch.path(name), commonName: name, usage: "authority", ...inputs };
  const outputs = await certificate.create(all);
  return { ...all, ...outputs, outputs, x509: new X509Certificate(outputs.certificate) };
}

test("a certificate is signed by its own stack's authority and no other", async () => {
  const [issuer, other] = [await issue("ca"), await issue("other", { commonName: "ca" })];
  const { x509 } = await issue("api", { usage: "server", issuer });
  expect([issuer.x509.ca, x509.ca]).toEqual([true, false]);
  expect(x509.checkIssued(issuer.x509)).toBe(true);
  expect(x509.verify(issuer.x509.publicKey)).toBe(true);
  expect(x509.verify(other.x509.publicKey)).toBe(false);
});

test("a server's certificate serves loopback, and is no client's", async () => {
  const { x509 } = await issue("127.0.0.1", { usage: "server", issuer: await issue("ca") });
  expect(x509.checkIP("127.0.0.1")).toBe("127.0.0.1");
  expect(x509.keyUsage).toEqual([serverAuth]);
});

test("a client's certificate names its user and groups as Kubernetes reads them", async () => {
  const user = { commonName: "system:node:a", groups: ["system:nodes", "testers"] };
  const { x509 } = await issue("node", { ...user, usage: "client", issuer: await issue("ca") });
  expect(x509.subject.split("\n")).toEqual(["O=system:nodes", "O=testers", "CN=system:node:a"]);
  expect(x509.keyUsage).toEqual([clientAuth]);
});

test("the key fits the certificate, is private, and stays out of the state", async () => {
  const { path, outputs, x509 } = await issue("ca");
  const key = join(path, "tls.key");
  expect(x509.checkPrivateKey(createPrivateKey(readFileSync(key)))).toBe(true);
  expect(statSync(key).mode & 0o077).toBe(0);
  expect(outputs).toEqual({ certificate: readFileSync(join(path, "tls.crt"), "utf8") });
  expect(outputs.certificate).not.toContain("PRIVATE");
});

test.each([
  ["a lost key", () => rmSync(scratch.path("ca/tls.key"))],
  ["a lost certificate", () => rmSync(scratch.path("ca/tls.crt"))],
  ["another certificate in its place", () => issue("ca")],
])("a refresh notices %s", async (_, damage) => {
  const state = await issue("ca");
  expect(certificate.exists(state)).toBe(true);
  await damage();
  expect(certificate.exists(state)).toBe(false);
});

test("delete removes the key pair", async () => {
  const state = await issue("ca");
  await certificate.delete(state);
  expect(existsSync(state.path)).toBe(false);
});
