// The two programs that only the kind runtime starts. Neither needs Docker.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { execaNode } from "execa";
import getPort from "get-port";
import { expect, onTestFinished, test } from "vitest";
import { renderKubeconfig } from "../../components/runtime/kubeconfig.ts";
import { startRelay } from "../../engine/faults/runtimes/relay.ts";
import { projectRoot } from "../../lib/paths.ts";
import { ensureProgram } from "../../lib/toolchain/programs.ts";
import { useScratch } from "./support/scratch.ts";

const relay = await ensureProgram("relay");
const scratch = useScratch();

test("the relay carries several connections at once, both ways, and ends with the signal", async () => {
  const size = 2 ** 20;
  const echo = createServer((socket) => {
    socket.on("data", (chunk) => {
      socket.write(chunk);
      if (socket.bytesRead === size) socket.end();
    });
  });
  await once(echo.listen(0, "127.0.0.1"), "listening");
  const stop = new AbortController();
  onTestFinished(() => (stop.abort(), void echo.close()));
  const port = await startRelay([relay, "127.0.0.1"], echo.address().port, stop.signal);
  const echoes = async (letter) => {
    const socket = connect(port, "127.0.0.1");
    socket.write(Buffer.alloc(size, letter));
    return (await buffer(socket)).equals(Buffer.alloc(size, letter));
  };

  expect(await Promise.all(["a", "b", "c"].map(echoes))).toEqual([true, true, true]);

  stop.abort();
  await expect
    .poll(() => echoes("d").catch(({ code }) => code), { timeout: 30_000 })
    .toBe("ECONNREFUSED");
});

test("the relay delivers all that a server wrote before it hung up", async () => {
  const reply = Buffer.alloc(2 ** 20);
  const server = createServer((socket) => socket.end(reply));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = new AbortController();
  onTestFinished(() => (stop.abort(), void server.close()));
  const port = await startRelay([relay, "127.0.0.1"], server.address().port, stop.signal);

  // So many share the tunnel's window that the end of a reply has to wait for it.
  const replies = await Promise.all(
    Array.from({ length: 50 }, () => buffer(connect(port, "127.0.0.1"))),
  );

  expect(replies.map(({ length }) => length)).toEqual(Array(50).fill(reply.length));
});

test("a relay that cannot start says why", async () => {
  const starting = startRelay([relay, "no address"], 1, new AbortController().signal);

  await expect(starting).rejects.toThrow(/did not start: .*an IP address/);
});

test("the follower waits for a pod whose API server is not up", async () => {
  const server = `https://127.0.0.1:${await getPort({ host: "127.0.0.1" })}`;
  const kubeconfig = scratch.write(
    "kubeconfig",
    renderKubeconfig("it", server, "", { token: "none" }),
  );
  const main = join(projectRoot, "components", "runtime", "kind", "follower", "main.js");
  const followed = { kubeconfig, namespace: "default", selector: "a=b", healthPort: 8081 };

  const follower = execaNode(main, [JSON.stringify(followed)], {
    all: true,
    reject: false,
    nodeOptions: [],
  });
  onTestFinished(() => (follower.kill(), follower));
  const [said] = await once(follower.all, "data");

  expect(`${said}`).toMatch(/^rig: waiting: .*ECONNREFUSED/);
}, 60_000);
