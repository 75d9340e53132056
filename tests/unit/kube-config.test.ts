import { once } from "node:events";
import { createServer } from "node:https";
import { CoreV1Api } from "@kubernetes/client-node";
import { afterEach, beforeEach, expect, test } from "vitest";
import { ResumingKubeConfig } from "../../engine/cluster/kube-config.ts";
import { useScratch } from "./support/scratch.ts";
import { issue } from "./support/tls.ts";

const scratch = useScratch();
let authority, server, seen;

beforeEach(async () => {
  authority = await issue(scratch.path("ca"), "authority");
  const { cert, key } = await issue(scratch.path("server"), "server", authority);
  seen = [];
  const options = { cert, key, ca: authority.cert, requestCert: true };
  server = createServer(options, ({ socket }, reply) => {
    const user = socket.getPeerCertificate().subject.CN;
    seen.push({ user, resumed: socket.isSessionReused(), port: socket.remotePort });
    reply.setHeader("Content-Type", "application/json").end(JSON.stringify({ items: [] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
});
afterEach(() => server.close().closeAllConnections());

async function clientTrusting(trusted) {
  const { path } = await issue(scratch.path("first"), "client", authority);
  const config = new ResumingKubeConfig();
  const url = `https://127.0.0.1:${server.address().port}`;
  config.loadFromClusterAndUser(
    { name: "cluster", server: url, caFile: `${trusted.path}/tls.crt`, skipTLSVerify: false },
    { name: "user", certFile: `${path}/tls.crt`, keyFile: `${path}/tls.key` },
  );
  return { config, api: config.makeApiClient(CoreV1Api) };
}

test("a later write resumes the TLS session, until the client's certificate changes", async () => {
  const { config, api } = await clientTrusting(authority);
  await api.deleteNode({ name: "one" });
  await api.deleteNode({ name: "one" });
  const { path } = await issue(scratch.path("second"), "client", authority);
  Object.assign(config.users[0], { certFile: `${path}/tls.crt`, keyFile: `${path}/tls.key` });
  await api.deleteNode({ name: "one" });

  expect(seen).toMatchObject([
    { user: "first", resumed: false },
    { user: "first", resumed: true },
    { user: "second", resumed: false },
  ]);
});

test("reads share a connection, and a write has its own", async () => {
  const { api } = await clientTrusting(authority);
  await api.listNode();
  await api.deleteNode({ name: "one" });
  await api.listNode();

  const [read, write, later] = seen.map(({ port }) => port);
  expect([later === read, write === read]).toEqual([true, false]);
});

test("a server of another authority is refused", async () => {
  const { api } = await clientTrusting(await issue(scratch.path("other"), "authority"));
  await expect(api.listNode()).rejects.toThrow(/certificate/);
  expect(seen).toEqual([]);
});
