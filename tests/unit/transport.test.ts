import { once } from "node:events";
import { createServer } from "node:http";
import { CoreV1Api, KubeConfig } from "@kubernetes/client-node";
import { afterEach, expect, test } from "vitest";
import { Client } from "../../engine/cluster/client.ts";
import { kinds } from "../../engine/cluster/objects.ts";
import { transportTo } from "../../engine/cluster/transport.ts";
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

/** The kubeconfig of a server that mishandles the first `times` requests for this path. */
async function failingAt(path, times, mishandle) {
  server = createServer((request, reply) => {
    const [url] = request.url.split("?");
    reply.setHeader("Content-Type", "application/json");
    if (url === path && times-- > 0) return mishandle(reply);
    reply.end(JSON.stringify(replies[url]));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const config = new KubeConfig();
  const url = `http://127.0.0.1:${server.address().port}`;
  config.loadFromClusterAndUser({ name: "c", server: url, skipTLSVerify: true }, { name: "u" });
  return config;
}

async function cutAt(path, times) {
  const config = await failingAt(path, times, ({ socket }) => socket.end());
  return new Client(scratch.write("kubeconfig", config.exportConfig()));
}

async function stallingAt(path, times, stall = () => {}) {
  return new CoreV1Api(transportTo(await failingAt(path, times, stall), 1));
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

test("a read that gets no answer is sent again", async () => {
  const api = await stallingAt("/api/v1/nodes/one", 1);
  expect(await api.readNode({ name: "one" })).toMatchObject(node);
});

test("a reply that keeps stopping half-way is the host's fault, and names the request", async () => {
  const api = await stallingAt("/api/v1/nodes/one", 2, (reply) => reply.write("{"));
  await expect(api.readNode({ name: "one" })).rejects.toMatchObject({
    fault: "host",
    message: expect.stringMatching(/did not answer GET \S+\/api\/v1\/nodes\/one within 1 s/),
  });
});

test("a write that gets no answer fails at its deadline", async () => {
  const api = await stallingAt("/api/v1/nodes", 1);
  await expect(api.createNode({ body: node })).rejects.toThrow("did not answer POST");
});
