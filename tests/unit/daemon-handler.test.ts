import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer as createHttp } from "node:http";
import { createServer as createHttps } from "node:https";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { certificate } from "../../components/plugin/handlers/certificate.ts";
import { daemon } from "../../components/plugin/handlers/daemon.ts";
import { Daemons } from "../../lib/host/daemons.ts";
import { startTime } from "../../lib/host/process-table.ts";
import { StackFolder } from "../../lib/paths.ts";
import { takeStartFailure } from "../../lib/stack/start-failure.ts";
import { removeStackFolder } from "../../lib/stack/teardown.ts";
import { eventually, idle, logOf } from "./support/daemons.ts";
import { useScratch } from "./support/scratch.ts";

const scratch = useScratch();
const serve = `console.log("serving"); ${idle}`;
const forbidden = "nodes is forbidden: User karpenter cannot list resource nodes";
const refused = (times) => `console.error("${forbidden}");`.repeat(times);
let folder;

beforeEach(() => {
  folder = StackFolder.of("dev");
});
afterEach(() => removeStackFolder(folder));

async function create(script, changes = {}, signal = new AbortController().signal) {
  const inputs = {
    folder: folder.path,
    name: "provider",
    file: process.execPath,
    args: ["-e", script],
    env: {},
    ready: { logLine: "serving" },
    failWhenForbidden: false,
    triggers: [],
    ...changes,
  };
  return { ...inputs, ...(await daemon.create(inputs, { signal, status: () => {} })) };
}

/** Serves health checks from this process, so that a test can count them. */
async function listen(server) {
  onTestFinished(() => void server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `127.0.0.1:${server.address().port}/readyz`;
}

async function keyPair(name, usage, issuer) {
  const path = scratch.path(name);
  return { path, ...(await certificate.create({ path, commonName: name, usage, issuer })) };
}

async function tlsServer(issuer) {
  const { path, certificate: cert } = await keyPair("127.0.0.1", "server", issuer);
  const key = readFileSync(`${path}/tls.key`);
  return createHttps({ cert, key }, (_, response) => response.end());
}

test("a daemon may print 200,000 lines as it starts, also after its ready line", async () => {
  const noise = 'require("fs").writeSync(1, "serving\\n" + "a line of noise\\n".repeat(200000));';

  expect(await daemon.exists(await create(`${noise} ${idle}`))).toBe(true);
});

test("a restart ends a child that has left the daemon's process group", async () => {
  const child = `require("child_process").spawn(process.execPath, ["-e", "${idle}"], { detached: true })`;
  await create(`console.log(${child}.pid); ${serve}`);
  const pid = parseInt(logOf(folder, "provider"));
  expect(startTime(pid)).toBeDefined();

  await create(serve);

  expect(startTime(pid)).toBeUndefined();
});

test("a daemon exists from its ready line until it is deleted", async () => {
  const state = await create(serve);
  expect(logOf(folder, "provider")).toBe("serving\n");
  expect(daemon.exists(state)).toBe(true);
  await daemon.delete(state);
  expect(startTime(state.pid)).toBeUndefined();
  expect(daemon.exists(state)).toBe(false);
});

test("a refresh notices that it died", async () => {
  const state = await create(serve);
  process.kill(state.pid, "SIGKILL");
  await eventually(() => daemon.exists(state)).toBe(false);
});

test("create waits until the health check answers 200", async () => {
  const statuses = [503, 404, 200];
  const server = createHttp((_, response) => response.writeHead(statuses.shift()).end());
  await create(idle, { ready: { url: `http://${await listen(server)}` } });
  expect(statuses).toEqual([]);
});

test("a controller that has no readiness check is up once it answers", async () => {
  const statuses = [500, 404];
  const server = createHttp((_, response) => response.writeHead(statuses.shift()).end());
  await create(idle, { ready: { url: `http://${await listen(server)}`, mayLackCheck: true } });
  expect(statuses).toEqual([]);
});

test("a health check over TLS trusts the stack's authority", async () => {
  const ca = await keyPair("ca", "authority");
  const url = `https://${await listen(await tlsServer(ca))}`;
  const state = await create(idle, { ready: { url, authority: ca.certificate } });
  expect(daemon.exists(state)).toBe(true);
});

test("another stack's server on the port does not count as healthy", async () => {
  const [ours, theirs] = [await keyPair("a", "authority"), await keyPair("b", "authority")];
  const interrupt = new AbortController();
  const server = await tlsServer(theirs);
  server.on("connection", () => interrupt.abort(new Error("still waiting")));
  const ready = { url: `https://${await listen(server)}`, authority: ours.certificate };
  await expect(create(idle, { ready }, interrupt.signal)).rejects.toThrow("still waiting");
});

test("a daemon that exits fails with its deciding line", async () => {
  await expect(create('console.error("Error: no kubeconfig\\nbye")')).rejects.toThrow(
    "provider exited as it started: Error: no kubeconfig",
  );
});

test("its failure is recorded as the provider's only while the other daemons run", async () => {
  const faultOfExit = async (name) => {
    await expect(create("", { name })).rejects.toThrow("exited as it started");
    return takeStartFailure(folder).fault;
  };
  const { pid } = await create(serve, { name: "etcd" });
  expect([await faultOfExit("provider"), await faultOfExit("kubemark")]).toEqual([
    "provider",
    "rig",
  ]);

  process.kill(pid, "SIGKILL");
  await eventually(() => startTime(pid)).toBeUndefined();

  expect(await faultOfExit("provider")).toBe("rig");
});

test("a daemon may print 200,000 lines as it starts", async () => {
  const flood = `require("fs").writeSync(1, "line\\n".repeat(200_000));`;
  expect(daemon.exists(await create(flood + serve))).toBe(true);
});

test("an earlier run's log neither makes it ready nor explains its exit", async () => {
  await create(`console.log("panic: long ago"); ${serve}`);
  await expect(create('console.log("bye")')).rejects.toThrow("exited as it started: bye");
});

test("repeated refusals of permission fail it, and it is stopped", async () => {
  const creating = create(`console.log(process.pid); ${refused(3)} ${idle}`, {
    failWhenForbidden: true,
  });
  await expect(creating).rejects.toThrow(`provider cannot start: ${forbidden}`);
  expect(startTime(parseInt(logOf(folder, "provider")))).toBeUndefined();
});

test.each([
  [1, true],
  [5, false],
])("%i refusal(s) are borne when failWhenForbidden is %s", async (times, failWhenForbidden) => {
  expect(daemon.exists(await create(refused(times) + serve, { failWhenForbidden }))).toBe(true);
});

test("an interrupt stops a daemon that is not ready yet", async () => {
  const interrupt = new AbortController();
  const creating = create(idle, {}, interrupt.signal);
  const running = () => new Daemons(folder).running("provider");
  await eventually(running).toBeDefined();
  const { pid } = running();
  interrupt.abort(new Error("interrupted"));
  await expect(creating).rejects.toThrow("interrupted");
  expect(startTime(pid)).toBeUndefined();
});

test("a daemon gets its own variables and home, and none of the user's", async () => {
  vi.stubEnv("KUBECONFIG", scratch.path("production"));
  await create(`console.log(JSON.stringify(process.env)); ${serve}`, { env: { GATES: "on" } });
  const env = JSON.parse(logOf(folder, "provider").split("\n")[0]);
  expect(env).toMatchObject({ GATES: "on", HOME: folder.workDir("provider") });
  expect(env.KUBECONFIG).toBeUndefined();
});
