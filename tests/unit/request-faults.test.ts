import { once } from "node:events";
import { createServer, request } from "node:https";
import { text } from "node:stream/consumers";
import { afterEach, beforeEach, expect, test } from "vitest";
import { ApiProxy, parseRequest } from "../../engine/faults/proxy.ts";
import { RequestFaults, writesTo } from "../../engine/faults/requests.ts";
import { UndoList } from "../../engine/faults/undo.ts";
import { describeWrite, learnedFrom, matching } from "../../engine/faults/writes.ts";
import { eventually } from "./support/daemons.ts";
import { useScratch } from "./support/scratch.ts";
import { issue } from "./support/tls.ts";

const scratch = useScratch();
const machine = "/apis/cluster.x-k8s.io/v1beta2/namespaces/default/machines/m";
let api, proxy, url, client, undo, faults, applied, watchers, notes;

beforeEach(async () => {
  const authority = await issue(scratch.path("ca"), "authority");
  const pair = async (usage) => {
    const { cert, key } = await issue(scratch.path(usage), usage, authority);
    return { cert, key, ca: authority.cert };
  };
  const serving = await pair("server");
  client = await pair("client");
  [applied, watchers, notes] = [[], [], []];
  api = createServer({ ...serving, requestCert: true }, async (incoming, outgoing) => {
    if (incoming.url.includes("watch"))
      return void (outgoing.flushHeaders(), watchers.push(outgoing));
    const body = await text(incoming);
    applied.push(body);
    outgoing.writeHead(body === "conflicting" ? 409 : 200).end(`took ${body}`);
  });
  await once(api.listen(0, "127.0.0.1"), "listening");
  undo = new UndoList();
  faults = new RequestFaults(
    undo,
    (note, facts) => notes.push(facts ? [note, facts] : note),
    (error) => notes.push(error),
  );
  const server = new URL(`https://127.0.0.1:${api.address().port}`);
  proxy = new ApiProxy({
    server,
    serving,
    client,
    intercept: faults.intercept,
    beforeEvent: faults.beforeEvent,
  });
  url = await proxy.listen();
});
afterEach(() => {
  proxy.close();
  api.close().closeAllConnections();
});

function send(method, path, body, credentials = client) {
  return new Promise((resolve, reject) =>
    request(url + path, { method, ...credentials, agent: false }, resolve)
      .on("error", reject)
      .end(body),
  );
}
const patch = async (body) => {
  const response = await send("PATCH", machine, body);
  return `${response.statusCode} ${await text(response)}`;
};

test("with no fault a request passes, but only with a certificate of the cluster's", async () => {
  expect(await patch("one")).toBe("200 took one");
  await expect(send("PATCH", machine, "two", { ca: client.ca })).rejects.toThrow();
  expect(applied).toEqual(["one"]);
});

test("a held write waits for the end of the test, and reads pass meanwhile", async () => {
  const { hits } = faults.hold(writesTo("machines"));
  const held = patch("held");
  await eventually(() => hits).toHaveLength(1);
  await send("GET", machine);
  expect(applied).toEqual([""]);

  await undo.undoAll();

  expect(await held).toBe("200 took held");
});

test("a delayed write is overtaken", async () => {
  const { hits } = faults.delay(({ body }) => `${body}` === "slow", 2);
  const slow = patch("slow");
  await eventually(() => hits).toHaveLength(1);
  await Promise.all([slow, patch("quick")]);
  expect(applied).toEqual(["quick", "slow"]);
});

test.each([409, 429, 500])("a write that is refused with %i is not applied", async (code) => {
  faults.refuse(writesTo("machines"), code);
  expect(await patch("one")).toMatch(new RegExp(`^${code} .*"kind":"Status"`));
  await patch("two");
  expect(applied).toEqual(["two"]);
});

test("only the reply to the first write that succeeds is lost", async () => {
  faults.loseReply(writesTo("machines"));
  expect(await patch("conflicting")).toMatch(/^409/);
  await expect(patch("lost")).rejects.toThrow("socket hang up");
  expect(await patch("next")).toMatch(/^200/);
  expect(applied).toEqual(["conflicting", "lost", "next"]);
  expect(notes).toEqual([["lost the reply to its patch machines m", { replyLost: true }]]);
});

test("a fault on many requests is noted once", async () => {
  faults.refuse(writesTo("machines"), 429, 2);
  for (const body of ["one", "two"]) expect(await patch(body)).toMatch(/^429/);
  expect(notes).toEqual([["answered 429 to its patch machines m", { answered: 429 }]]);
});

test("a 429 has no Retry-After, on which client-go would hide it from the provider", async () => {
  faults.refuse(writesTo("machines"), 429);
  const { statusCode, headers } = await send("PATCH", machine);
  expect([statusCode, headers["retry-after"]]).toEqual([429, undefined]);
});

test("a match that throws is bad input, and its request goes through", async () => {
  faults.hold((request) => request.nothing.here);
  expect(await patch("one")).toMatch(/^200/);
  expect(notes).toMatchObject([
    { fault: "input", message: expect.stringContaining("A match threw") },
  ]);
});

test("a held watch delivers nothing, and then everything in order", async () => {
  let seen = "";
  const watch = await send("GET", "/api/v1/nodes?watch=true");
  watch.on("data", (chunk) => (seen += chunk)).on("error", () => undefined);
  const release = faults.holdWatches();
  for (const event of "ab") watchers[0].write(event);
  // A whole round trip gives the events time to arrive.
  await patch("later");
  expect(seen).toBe("");

  await release();

  await eventually(() => seen).toBe("ab");
  expect(notes).toEqual(["held its watches", "released its watches"]);
});

test("an undo that fails leaves no other fault in place", async () => {
  const undone = [];
  undo.add(() => void undone.push("first"));
  undo.add(() => Promise.reject(new Error("stuck")));
  await undo.add(() => void undone.push("early"))();
  await expect(undo.undoAll()).rejects.toThrow("stuck");
  expect(undone).toEqual(["early", "first"]);
});

test.each([
  [
    "PUT",
    `${machine}/status?fieldManager=x`,
    { verb: "update", resource: "machines/status", name: "m" },
  ],
  ["POST", "/apis/karpenter.sh/v1/nodeclaims", { verb: "create", resource: "nodeclaims" }],
  ["GET", "/api/v1/namespaces?watch=1", { verb: "watch", resource: "namespaces" }],
  ["GET", "/api/v1/namespaces/default", { verb: "get", resource: "namespaces", name: "default" }],
])("%s %s", (method, path, expected) => {
  expect(parseRequest(method, path)).toEqual(expected);
});

test("a learned write is found again, whatever its object's name and version", () => {
  const write = (name, body) => ({
    ...{ verb: "patch", resource: "machines", name, contentType: "application/merge-patch+json" },
    body: Buffer.from(JSON.stringify(body)),
  });
  const run = (name) => [
    write(name, { metadata: { resourceVersion: name, finalizers: ["a"] } }),
    write(name, [{ op: "replace", path: "/spec/replicas", value: 1 }]),
    write(name, { metadata: { resourceVersion: name, finalizers: null } }),
  ];
  const learned = learnedFrom(run("one"));
  expect(learned.map(describeWrite)).toEqual([
    "patch machines metadata.finalizers",
    "patch machines spec.replicas",
    "patch machines metadata.finalizers #2",
  ]);
  expect(learned.map((each) => run("two").findIndex(matching(each)))).toEqual([0, 1, 2]);
});
