import { once } from "node:events";
import { createServer } from "node:http";
import { KubeConfig } from "@kubernetes/client-node";
import { afterEach, expect, test } from "vitest";
import { Client } from "../../engine/observe/client.ts";
import { kinds } from "../../engine/observe/objects.ts";
import { useScratch } from "./support/scratch.ts";

const scratch = useScratch();
const node = { apiVersion: "v1", kind: "Node", metadata: { name: "one" } };
const replies = {
  "/api/v1": { resources: [{ kind: "Node", name: "nodes", namespaced: false }] },
  "/api/v1/nodes": { items: [node] },
  "/api/v1/nodes/one": node,
};
let server;
afterEach(() => server.close().closeAllConnections());

/** A client of a server that cuts the first `times` connections which ask for this path. */
async function cutAt(path, times) {
  server = createServer(({ url, socket }, reply) => {
    if (url === path && times-- > 0) return socket.end();
    reply.setHeader("Content-Type", "application/json").end(JSON.stringify(replies[url]));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const config = new KubeConfig();
  const url = `http://127.0.0.1:${server.address().port}`;
  config.loadFromClusterAndUser({ name: "c", server: url, skipTLSVerify: true }, { name: "u" });
  return new Client(scratch.write("kubeconfig", config.exportConfig()));
}

test.each([
  ["/api/v1", (client) => client.serves(kinds.node), true],
  ["/api/v1/nodes", (client) => client.list(kinds.node), [node]],
  ["/api/v1/nodes/one", (client) => client.get(kinds.node, "one"), node],
])("a read of %s is sent again when its connection is cut", async (path, read, expected) => {
  expect(await read(await cutAt(path, 1))).toEqual(expected);
});

test("a read that is cut twice fails", async () => {
  const client = await cutAt("/api/v1/nodes", 2);
  await expect(client.list(kinds.node)).rejects.toThrow("socket hang up");
});

test("a write is not sent again", async () => {
  const client = await cutAt("/api/v1/nodes", 1);
  await expect(client.create(node)).rejects.toThrow("socket hang up");
});
