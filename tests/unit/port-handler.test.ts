import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { clearLockedPorts } from "get-port";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { port } from "../../components/plugin/handlers/port.ts";
import { StackFolder } from "../../lib/paths.ts";
import { removeStackFolder } from "../../lib/stack/teardown.ts";
import { useScratch } from "./support/scratch.ts";

vi.mock("node:crypto", async (original) => {
  const crypto = await original();
  return { ...crypto, randomInt: vi.fn(crypto.randomInt) };
});

const scratch = useScratch();
afterEach(() => randomInt.mockReset());

async function claim(stack) {
  // Each update is a new process, which does not remember the ports that an earlier one gave out.
  clearLockedPorts();
  const folder = StackFolder.of(stack).path;
  return { folder, ...(await port.create({ folder })) };
}

async function listen(number) {
  const server = createServer().listen(number, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return server.address().port;
}

test("a port can be bound, and lies below the kernel's range for outgoing connections", async () => {
  const { port: number } = await claim("dev");
  expect(await listen(number)).toBe(number);
  expect(number).toBeGreaterThan(1024);
  expect(number).toBeLessThan(32_768);
});

test("a port that is in use is passed over", async () => {
  const busy = await listen(0);
  randomInt.mockReturnValueOnce(busy);
  expect((await claim("dev")).port).not.toBe(busy);
});

test.each(["dev", "other"])("a port of dev's, though unbound, is not given to %s", async (name) => {
  const first = await claim("dev");
  randomInt.mockReturnValueOnce(first.port);
  expect((await claim(name)).port).not.toBe(first.port);
  expect(port.exists(first)).toBe(true);
});

test("nor to a stack of another checkout, until its own is removed", async () => {
  const first = await claim("dev");
  vi.stubEnv("RIG_HOME", scratch.path("another"));
  randomInt.mockReturnValueOnce(first.port);
  expect((await claim("dev")).port).not.toBe(first.port);

  await removeStackFolder(new StackFolder(first.folder));
  randomInt.mockReturnValueOnce(first.port);
  expect((await claim("dev")).port).toBe(first.port);
});

test("a port is the stack's until it is deleted", async () => {
  const state = await claim("dev");
  expect(port.exists(state)).toBe(true);
  await port.delete(state);
  expect(port.exists(state)).toBe(false);
});

test("gives up with advice when every port it tries is taken", async () => {
  randomInt.mockReturnValue((await claim("dev")).port);
  await expect(claim("dev")).rejects.toThrow(/no free port.*Destroy unused stacks/);
});
