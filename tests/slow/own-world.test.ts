import {
  closeSync,
  constants,
  existsSync,
  openSync,
  readdirSync,
  readFileSync,
  statSync,
} from "node:fs";
import { get } from "node:https";
import { createServer } from "node:net";
import { join } from "node:path";
import { execaSync } from "execa";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { Daemons } from "../../lib/host/daemons.ts";
import { rigCache } from "../../lib/paths.ts";
import { useHome } from "../live/support/home.ts";

// A corporate laptop: a proxy, a production kubeconfig, a Pulumi login, and a careless umask.
const home = useHome();
const stack = "--stack=feature/JIRA-12: Größe & <more>";
const touched = new Set();
let env, result, folder, watching, proxy, umask;

/** Opening a pipe for writing succeeds only while something has it open for reading. */
function trap(...parts) {
  const path = home.write(join(...parts), "");
  execaSync("sh", ["-c", 'rm "$0" && mkfifo "$0"', path]);
  return () => {
    try {
      closeSync(openSync(path, constants.O_WRONLY | constants.O_NONBLOCK));
      touched.add(path);
    } catch (error) {
      if (error.code !== "ENXIO") throw error;
    }
  };
}

const filesIn = (root) =>
  readdirSync(root, { recursive: true })
    .map((file) => join(root, file))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());

beforeAll(async () => {
  const traps = [
    trap("user", ".kube", "config"),
    trap("user", "production.kubeconfig"),
    trap("user", ".pulumi", "credentials.json"),
  ];
  watching = setInterval(() => traps.forEach((look) => look()), 100);
  proxy = createServer((socket) => (touched.add("the proxy"), socket.destroy()));
  await new Promise((listening) => proxy.listen(0, "127.0.0.1", listening));
  const address = `http://127.0.0.1:${proxy.address().port}`;
  const proxies = ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"];
  env = {
    ...Object.fromEntries(proxies.map((name) => [name, address])),
    no_proxy: "",
    NO_PROXY: "",
    HOME: home.path("user"),
    RIG_CACHE: rigCache(),
    KUBECONFIG: home.path("user", "production.kubeconfig"),
    PULUMI_BACKEND_URL: address,
    PULUMI_ACCESS_TOKEN: "pul-the-users-own",
    PULUMI_CONFIG_PASSPHRASE: "the user's own",
    NODE_ENV: "production",
    LANG: "tr_TR.UTF-8",
  };
  umask = process.umask(0);
});

beforeEach(async () => {
  if (folder && existsSync(folder.description)) return;
  // It fails, so that the reports hold evidence too.
  const tests = ["--tests=core", "--focus=NodePool Drift Labels", "--spec-timeout=0.2"];
  result = await home.ends(1, ["up", stack, ...tests], { env });
  folder = home.folder(result.report.stack);
});

afterAll(() => {
  clearInterval(watching);
  proxy?.close();
  process.umask(umask);
});

test("no key or token is in the state, the output, a report or a log", () => {
  const credential = /PRIVATE KEY-----|pul-the-users-own|eyJhbGciOi[\w-]+\.[\w-]+\./;
  // Encoded text may begin anywhere, so each of the four alignments is decoded.
  const holdsOne = (text, depth = 3) =>
    credential.test(text) ||
    (depth > 0 &&
      (text.match(/[A-Za-z0-9+/]{100,}/g) ?? []).some((run) =>
        [0, 1, 2, 3].some((skip) =>
          holdsOne(Buffer.from(run.slice(skip), "base64").toString("latin1"), depth - 1),
        ),
      ));
  const isSecret = (path) => holdsOne(readFileSync(path, "latin1"));

  expect(result.report.tests[0].evidence).toBeDefined();
  expect(holdsOne(result.all)).toBe(false);
  const shared = [result.out, folder.logs, home.path("home", ".pulumi")].flatMap(filesIn);
  expect(shared.filter(isSecret)).toEqual([]);
  const secrets = filesIn(folder.path).filter(isSecret);
  expect(secrets).toContain(join(folder.keyPair("workload-ca"), "tls.key"));
  const passphrase = home.path("home", "passphrase");
  expect([passphrase, ...secrets].filter((path) => statSync(path).mode & 0o077)).toEqual([]);
});

test.runIf(process.platform === "linux")("only Cluster API's webhook is off loopback", () => {
  const daemons = new Daemons(folder);
  const sockets = execaSync("ss", ["-ltnpH"]).stdout.split("\n");
  const open = daemons
    .names()
    .flatMap((name) =>
      sockets
        .filter((line) => line.includes(`pid=${daemons.running(name).pid},`))
        .map((line) => [name, line.split(/\s+/)[3].startsWith("127.0.0.1:")]),
    );

  expect(open).toContainEqual(["provider", true]);
  expect(open.filter(([, isLoopback]) => !isLoopback)).toEqual([["cluster-api", false]]);
  expect(open.filter(([name]) => name.endsWith("etcd"))).toEqual([]);
});

test.each(["management", "workload"])("the %s cluster refuses a stranger", async (cluster) => {
  const [server] = /https:\/\/[\d.:]+/.exec(home.read(folder.kubeconfig(cluster)));
  const ca = home.read(join(folder.keyPair(`${cluster}-ca`), "tls.crt"));

  const response = await new Promise((answered) => get(`${server}/api/v1/pods`, { ca }, answered));

  expect(response.resume().statusCode).toBe(403);
});

test("from up to destroy, nothing of the user's is read or written", async () => {
  await home.succeeds(["destroy", stack], { env });

  home.expectNothingLeft();
  expect([...touched]).toEqual([]);
  expect(readdirSync(home.path("user", ".pulumi"))).toEqual(["credentials.json"]);
  expect(readdirSync(home.path("user", ".kube"))).toEqual(["config"]);
});
