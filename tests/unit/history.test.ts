import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { writesLeadingTo } from "../../engine/judge/history.ts";
import { describeChange, factsOf } from "../../engine/observe/history/facts.ts";
import { historyOf } from "../../engine/observe/history/history.ts";
import { actorOf, watchVersions, writeIn } from "../../engine/observe/history/sources.ts";
import { historyInBrief } from "../../engine/report/history.ts";
import { auditPolicy } from "../../lib/kubernetes/audit.ts";
import { awkwardText, check } from "./support/property.ts";

const at = (second) => new Date(Date.UTC(2025, 0, 1, 0, 0, second)).toISOString();
const version = (second, actor, verb, object, facts) => ({
  ...{ at: at(second), actor, verb, object, facts, kind: object.split("/")[0] },
  resourceVersion: facts ? second : Infinity,
});
const brief = (writes) => writes.map(({ object, change }) => `${object}: ${change}`);

test("a write says what became of a Machine's finalizer", () => {
  const history = historyOf(new Map([["Machine/m", { "finalizer theirs": "" }]]), [
    version(1, "provider", "patch", "Machine/m", { "finalizer theirs": "", "finalizer own": "" }),
    version(2, "cluster-api", "patch", "Machine/m", { "finalizer own": "" }),
    version(3, "cluster-api", "patch", "Machine/m", { "finalizer own": "", phase: "Deleting" }),
  ]);

  expect(history.map(({ finalizer }) => finalizer)).toEqual(["added", "removed", undefined]);
});

test("a rollout's time that is written back with no fraction is no second rollout", () => {
  const facts = (after) =>
    factsOf({ metadata: {}, spec: { template: { spec: {} }, rollout: { after } } });
  const object = "MachineDeployment/d";
  const history = historyOf(new Map([[object, facts(undefined)]]), [
    version(1, "test", "patch", object, facts("2025-01-01T00:00:00.793Z")),
    version(2, "provider", "update", object, facts("2025-01-01T00:00:00Z")),
    version(3, "test", "patch", object, facts("2025-01-01T00:00:02.120Z")),
  ]);

  expect(history.map(({ rolledOut }) => rolledOut)).toEqual([true, undefined, true]);
});

describe("a shared Machine", () => {
  const owner = { "label cluster.x-k8s.io/deployment-name": "small" };
  const bound = { "annotation example.com/machine": "m" };
  const history = historyOf(new Map([["MachineDeployment/small", { replicas: "0" }]]), [
    version(1, "test", "create", "NodeClaim/a", {}),
    version(2, "provider", "update", "MachineDeployment/small", { replicas: "1" }),
    version(3, "cluster-api", "create", "Machine/m", owner),
    version(4, "test", "create", "NodeClaim/b", {}),
    version(5, "test", "create", "NodeClaim/other", {}),
    version(6, "provider", "patch", "NodeClaim/a", bound),
    version(7, "provider", "patch", "NodeClaim/b", bound),
    version(8, "cluster-api", "patch", "Machine/m", { ...owner, providerID: "id" }),
    version(9, "provider", "patch", "NodeClaim/a", { ...bound, providerID: "id" }),
    version(10, "provider", "patch", "NodeClaim/b", { ...bound, providerID: "id" }),
    version(11, "test", "delete", "NodeClaim/b", undefined),
  ]);

  test("has the writes of its relatives until then, and no others", () => {
    const writes = writesLeadingTo(history, at(10), ["NodeClaim/a", "NodeClaim/b"]);
    expect(brief(writes.filter(({ deciding }) => deciding))).toEqual([
      "NodeClaim/a: created",
      "MachineDeployment/small: replicas 0 → 1",
      "Machine/m: created",
      "NodeClaim/b: created",
      "NodeClaim/a: +annotation example.com/machine=m",
      "NodeClaim/b: +annotation example.com/machine=m",
      "NodeClaim/a: +providerID=id",
      "NodeClaim/b: +providerID=id",
    ]);
  });

  test("is told in at most ten lines", () => {
    const many = [...history, ...history];
    expect(historyInBrief(many).split("\n")).toHaveLength(11);
    expect(historyInBrief(history)).toMatch(/00:00:11.000 +test +delete +NodeClaim\/b: gone$/);
  });
});

test("a fault is in the history of any object, in its place in time", () => {
  const killed = { at: at(2), actor: "test", verb: "fault", object: "provider", change: "killed" };
  const versions = [1, 3].map((second) =>
    version(second, "cluster-api", "create", `Machine/m${second}`, { providerID: "id" }),
  );

  const writes = writesLeadingTo(historyOf(new Map(), versions, [killed]), at(3), ["Machine/m1"]);

  expect(brief(writes)).toEqual(["Machine/m1: created", "provider: killed", "Machine/m3: created"]);
});

test("replies that were logged out of order are compared in the order of their writes", () => {
  const scaled = (second, resourceVersion, replicas) => ({
    ...version(second, "provider", "patch", "MachineDeployment/d", { replicas }),
    resourceVersion,
  });
  const initial = new Map([["MachineDeployment/d", { replicas: "0" }]]);
  const writes = historyOf(initial, [scaled(1, 8, "2"), scaled(2, 7, "1")]);
  expect(writes.map(({ change }) => change)).toEqual(["replicas 1 → 2", "replicas 0 → 1"]);
});

test("writes of one millisecond keep the order in which they were seen", () => {
  const writes = historyOf(new Map(), [
    version(1, "test", "create", "NodeClaim/a", {}),
    version(1, "test", "create", "NodeClaim/b", {}),
    version(1, "test", "delete", "NodeClaim/a", undefined),
  ]);
  expect(brief(writes)).toEqual([
    "NodeClaim/a: created",
    "NodeClaim/b: created",
    "NodeClaim/a: gone",
  ]);
});

describe("a refused write", () => {
  const refusal = (second, object, refused = 409) => ({
    at: at(second),
    actor: "provider",
    verb: "update",
    object,
    kind: object.split("/")[0],
    refused,
  });
  const history = historyOf(new Map([["Machine/m", {}]]), [
    refusal(1, "Machine/m"),
    refusal(2, "Machine/m"),
    refusal(3, "NodeClaim/a"),
    refusal(4, "Node/n", 403),
    version(5, "cluster-api", "patch", "Machine/m", {}),
    version(6, "provider", "update", "Machine/m", { "label taken": "" }),
  ]);
  const decidingUntil = (second) =>
    writesLeadingTo(history, at(second)).filter(({ deciding }) => deciding);

  test("is deciding while it is the provider's last to its object, unless it is core's conflict", () => {
    expect(decidingUntil(5)).toMatchObject([
      { at: at(2), object: "Machine/m", change: "refused with 409 Conflict" },
      { object: "Node/n" },
    ]);
  });

  test("is no longer deciding once the provider has written again", () => {
    expect(brief(decidingUntil(6))).toEqual([
      "Node/n: refused with 403 Forbidden",
      "Machine/m: +label taken",
    ]);
  });
});

test("a flood of other writes does not push the deciding ones out", () => {
  const noise = Array.from({ length: 500 }, (_, n) =>
    version(n + 2, "kubelet", "patch", "Node/n", { phase: `${n}` }),
  );
  const history = historyOf(new Map(), [version(1, "test", "create", "NodeClaim/a", {}), ...noise]);
  const writes = writesLeadingTo(history, at(1000));
  expect([writes.length, writes[0].object]).toEqual([40, "NodeClaim/a"]);
});

test("a change is one short line, whatever an annotation holds", () => {
  check(
    fc.property(awkwardText, awkwardText, (one, other) => {
      const [before, after] = [one, other.repeat(50)].map((value) =>
        factsOf({ metadata: { annotations: { note: value } } }),
      );
      expect(describeChange(before, after)).toMatch(/^\P{Cc}{0,200}$/u);
    }),
  );
});

test("the audit policy names no kind that holds a credential", () => {
  const resources = auditPolicy.rules.flatMap((rule) =>
    rule.resources.flatMap((each) => each.resources),
  );
  expect(new Set(resources.map((name) => name.split("/")[0]))).toEqual(
    new Set(["nodes", "nodeclaims", "machines", "machinesets", "machinedeployments"]),
  );
});

describe("an audit log", () => {
  const event = (verb, code, metadata) => ({
    verb,
    requestReceivedTimestamp: "2025-01-01T00:00:01.234567Z",
    user: { username: "system:serviceaccount:default:karpenter-machines" },
    userAgent: "manager/v0.0.0 (linux/amd64)",
    objectRef: { resource: "machines", name: "m" },
    responseStatus: { code },
    responseObject: { metadata },
  });

  const logged = (...events) => {
    const lines = [...events.map((each) => JSON.stringify(each)), '{"ver'];
    return historyOf(
      new Map(),
      lines.flatMap((line) => writeIn(line) ?? []),
    );
  };
  const ofDeployment = (responseObject, more) => ({
    ...event("patch", 200),
    objectRef: {
      resource: "machinedeployments",
      name: "d",
      namespace: responseObject.metadata.namespace,
    },
    responseObject,
    ...more,
  });
  const whole = (resourceVersion, replicas, namespace = "default") => ({
    metadata: { name: "d", namespace, resourceVersion, labels: { a: "b" } },
    spec: { replicas },
  });
  const changesAfterTwo = (...events) =>
    brief(logged(ofDeployment(whole("1", 2)), ...events)).slice(1);

  test("keeps objects of one name in two namespaces apart", () => {
    expect(
      changesAfterTwo(ofDeployment(whole("2", 7, "other")), ofDeployment(whole("3", 3))),
    ).toEqual([
      "MachineDeployment/other/d: +replicas=7, +label a=b",
      "MachineDeployment/d: replicas 2 → 3",
    ]);
  });

  test("takes from a reply of metadata alone only that, and the replicas that were sent", () => {
    const reply = { kind: "PartialObjectMetadata", metadata: whole("2").metadata };

    expect(changesAfterTwo(ofDeployment(reply))).toEqual([
      "MachineDeployment/d: no change to what is recorded",
    ]);
    expect(
      changesAfterTwo(ofDeployment(reply, { requestObject: { spec: { replicas: 1 } } })),
    ).toEqual(["MachineDeployment/d: replicas 2 → 1"]);
  });

  test("reads a Scale with no replicas as zero", () => {
    expect(changesAfterTwo(ofDeployment({ ...whole("2"), kind: "Scale" }))).toEqual([
      "MachineDeployment/d: replicas 2 → 0",
    ]);
  });

  test.each([
    { requestURI: "/d?fieldManager=a&dryRun=All" },
    { verb: "delete", requestObject: { dryRun: ["All"] } },
  ])("leaves out a dry run: %j", (dryRun) =>
    expect(changesAfterTwo(ofDeployment(whole("2", 9), dryRun))).toEqual([]),
  );

  test("gives the writes that succeeded, and ignores a line that is cut short", () => {
    const deleting = { name: "m", resourceVersion: "5", deletionTimestamp: at(1) };
    const writes = logged(
      event("delete", 200, { ...deleting, finalizers: ["hold"] }),
      event("patch", 200, deleting),
    );
    expect(writes).toMatchObject([
      {
        at: "2025-01-01T00:00:01.234Z",
        actor: "provider",
        change: "+deletionTimestamp, +finalizer hold",
      },
      { verb: "patch", object: "Machine/m", change: "gone" },
    ]);
  });

  test("gives the provider's refused writes, unless their object had gone", () => {
    const writes = logged(
      event("update", 409, {}),
      event("update", 404, {}),
      { ...event("patch", 409, {}), user: { username: "capi-manager" } },
      { ...event("create", 403, {}), objectRef: { resource: "nodeclaims" } },
    );
    expect(brief(writes)).toEqual([
      "Machine/m: refused with 409 Conflict",
      "NodeClaim/(new): refused with 403 Forbidden",
    ]);
  });
});

test("a watch names the field manager that wrote, and does not guess who deleted", () => {
  const entry = (manager, second) => ({ manager, time: at(second) });
  const machine = (more, ...managedFields) => ({ metadata: { name: "m", managedFields, ...more } });
  const versions = [];
  let notify;
  const watched = { list: () => [], onChange: (listener) => (notify = listener) };
  watchVersions("Machine", watched, undefined, (each) => versions.push(each));

  const entries = [entry("capi-machineset", 1), entry("karpenter", 2)];
  notify(machine({}, entries[0]), false);
  notify(machine({}, ...entries), false);
  notify(machine({ deletionTimestamp: at(3) }, ...entries), false);

  expect(versions.map(({ actor, verb }) => `${actor} ${verb}`)).toEqual([
    "cluster-api create",
    "provider update",
    "unknown delete",
  ]);
});

test.each([
  ["testing-v1.5.0", "rig-admin", "test"],
  ["testing-unspecified", undefined, "test"],
  ["kubectl", "rig-admin", "test"],
  ["argocd", "someone", "argocd"],
])("%s, as the user %s, is the actor %s", (program, user, actor) => {
  expect(actorOf(program, user)).toBe(actor);
});

test("a reply that shows a part of an object changes that part alone", () => {
  const initial = new Map([
    ["MachineDeployment/d", { replicas: "0", "condition Available": "True" }],
  ]);
  const scaled = version(1, "provider", "update", "MachineDeployment/d", {
    replicas: "1",
    "condition Ready": "True",
  });
  const writes = historyOf(initial, [{ ...scaled, unseen: /^condition / }]);
  expect(writes[0].change).toBe("replicas 0 → 1");
});
