import { beforeEach, describe, expect, test, vi } from "vitest";
import { machineCounts } from "../../engine/cluster/world.ts";
import { Invariants } from "../../engine/observe/invariants.ts";
import { ofOtherCluster, ofThisCluster } from "../../lib/kubernetes/neighbours.ts";
import { maxSizeAnnotation } from "../../lib/settings/shape.ts";

/** Stands in for a watch. The test plays the API server with `put` and `remove`. */
function watched() {
  const objects = new Map();
  const listeners = [];
  const notify = (object, isGone) => {
    for (const { listener, until } of listeners) if (!until.aborted) listener(object, isGone);
  };
  return {
    list: () => [...objects.values()],
    onChange: (listener, until) => listeners.push({ listener, until }),
    put(object) {
      objects.set(object.metadata.name, object);
      notify(object, false);
    },
    remove(object) {
      objects.delete(object.metadata.name);
      notify(object, true);
    },
  };
}

const at = (second) => new Date(Date.UTC(2025, 0, 1, 0, 0, second));
const named = (name, deletionTimestamp) => ({ metadata: { name, deletionTimestamp } });
const claim = (name, providerID, deleted) => ({ ...named(name, deleted), status: { providerID } });
const machine = (name, providerID, deleted) => ({ ...named(name, deleted), spec: { providerID } });
const deployment = (replicas, max) => ({
  metadata: { name: "small", annotations: max && { [maxSizeAnnotation]: `${max}` } },
  spec: { replicas },
});
const violation = (invariant, text) =>
  expect.objectContaining({ invariant, message: expect.stringContaining(text) });

const byProvider = [
  { actor: "provider", object: "Machine/m", deleted: true },
  { actor: "provider", object: "MachineDeployment/small", scaled: { to: 4 } },
];

let world, invariants, end, writes;

beforeEach(() => {
  const kinds = ["nodeClaims", "machines", "machineDeployments", "kubelets", "nodes"];
  world = Object.fromEntries(kinds.map((kind) => [kind, watched()]));
  const get = async (_, name) =>
    world.nodeClaims.list().find((each) => each.metadata.name === name);
  world.otherClusters = { machineDeployments: watched(), machines: watched() };
  world.management = {};
  world.minimumSizeMachines = () => [];
  world.workload = { get: vi.fn(get) };
  end = new AbortController();
  writes = byProvider;
  invariants = new Invariants(world, end.signal, { writes: () => writes });
});

describe("unique-provider-id", () => {
  test("names all who shared an ID, once, even after they are gone", async () => {
    const claims = ["b", "a", "c"].map((name) => claim(name, "id-1"));
    claims.forEach(world.nodeClaims.put);
    claims.forEach(world.nodeClaims.remove);
    expect(await invariants.violations()).toEqual([
      violation("unique-provider-id", "a and b and c share the provider ID id-1"),
    ]);
  });

  test("allows different IDs, claims with none yet, and reuse after a claim is gone", async () => {
    [claim("a", "id-1"), claim("b", "id-2"), claim("c"), claim("d")].forEach(world.nodeClaims.put);
    world.nodeClaims.remove(claim("a", "id-1"));
    world.nodeClaims.put(claim("c", "id-1"));
    expect(await invariants.violations()).toEqual([]);
  });
});

describe("max-size", () => {
  test("catches an excess that is put right at once", async () => {
    [deployment(4, 3), deployment(3, 3)].forEach(world.machineDeployments.put);
    expect(await invariants.violations()).toEqual([
      violation("max-size", "small has 4 replicas; its maximum is 3"),
    ]);
  });

  test("allows the maximum itself, unset replicas, and any size with no maximum", async () => {
    const allowed = [deployment(3, 3), deployment(undefined, 3), deployment(5000)];
    allowed.forEach(world.machineDeployments.put);
    expect(await invariants.violations()).toEqual([]);
  });

  test("is not held against a test that has ended", async () => {
    end.abort();
    world.machineDeployments.put(deployment(4, 3));
    expect(await invariants.violations()).toEqual([]);
  });
});

describe("machine-lost", () => {
  const lost = violation("machine-lost", "Machine m was removed while its NodeClaim a lived");
  beforeEach(() => world.nodeClaims.put(claim("a", "id-1")));

  test.each([
    ["is being deleted", () => world.machines.put(machine("m", "id-1", at(10)))],
    ["vanishes", () => world.machines.remove(machine("m", "id-1"))],
  ])("is reported when a claimed Machine %s", async (_, lose) => {
    lose();
    expect(await invariants.violations()).toEqual([lost]);
  });

  test.each([
    ["was deleted before the Machine", claim("a", "id-1", at(9)), []],
    ["was deleted in the same second", claim("a", "id-1", at(10)), []],
    ["is gone", undefined, []],
    ["was deleted only afterwards", claim("a", "id-1", at(11)), [lost]],
  ])("believes the API server over a lagging watch: the claim %s", async (_, fresh, expected) => {
    world.workload.get.mockResolvedValue(fresh);
    world.machines.put(machine("m", "id-1", at(10)));
    expect(await invariants.violations()).toEqual(expected);
  });

  test("ignores a Machine that lives, and the removal of one that is unclaimed", async () => {
    world.nodeClaims.put(claim("not-launched"));
    world.machines.put(machine("m", "id-1"));
    [machine("spare", "id-2"), machine("unborn")].forEach(world.machines.remove);
    expect(await invariants.violations()).toEqual([]);
  });

  test.each([
    ["lives", () => undefined, [lost]],
    ["had been deleted", () => world.nodeClaims.put(claim("a", "id-1", at(9))), []],
  ])(
    "goes by the watch when the API server cannot answer: the claim %s",
    async (_, deliver, expected) => {
      world.workload.get.mockRejectedValue(new Error("connection refused"));
      world.machines.put(machine("m", "id-1", at(10)));
      deliver();
      expect(await invariants.violations()).toEqual(expected);
    },
  );

  test("leaves out a loss that the test ordered", async () => {
    writes = [{ actor: "test", object: "Machine/m", deleted: true }];
    world.machines.put(machine("m", "id-1", at(10)));
    expect(await invariants.violations()).toEqual([]);
  });
});

describe("counts that do not settle", () => {
  const settle = (options) => invariants.countsSettle("at rest", machineCounts(0, true), options);

  test.each([
    ["nodeClaims", claim("a"), "slow-to-settle", "1 NodeClaims"],
    ["machines", machine("m"), "machine-leaked", "Machine m has no NodeClaim at rest"],
    ["machines", machine("m", "id-1", at(1)), "slow-to-settle", "1 Machines"],
    ["machineDeployments", deployment(2), "slow-to-settle", "2 replicas"],
    ["kubelets", named("k"), "slow-to-settle", "1 kubelets"],
    ["nodes", named("n"), "node-orphaned", "Node n has no Machine at rest"],
  ])("with %s left, as in %j, break %s", async (kind, left, invariant, seen) => {
    world[kind].put(left);
    expect(await settle({ seconds: 0 })).toBe(false);
    expect(await invariants.violations()).toEqual([violation(invariant, seen)]);
  });

  test("count each leaked Machine, but not one that a NodeClaim has or may yet get", async () => {
    ["a", "b", "c", "d"].forEach((name) => world.machines.put(machine(name, `id-${name}`)));
    [claim("launched", "id-a"), claim("launching")].forEach(world.nodeClaims.put);
    await settle({ seconds: 0 });
    expect(await invariants.violations()).toEqual(Array(2).fill(violation("machine-leaked", "")));
  });

  test("gives the world time to come to rest", async () => {
    world.nodes.put(named("n"));
    const settling = settle({ seconds: 3600 });
    world.nodes.remove(named("n"));
    expect(await settling).toBe(true);
    expect(await invariants.violations()).toEqual([]);
  });

  test("does not take an interrupt for a violation", async () => {
    const signal = AbortSignal.abort(new Error("interrupted"));
    await expect(settle({ seconds: 3600, signal })).rejects.toThrow("interrupted");
    expect(await invariants.violations()).toEqual([]);
  });
});

describe("neighbour-touched", () => {
  const [decoy, theirs] = ["MachineDeployment/decoy", "MachineDeployment/other/small"];
  const scaled = (object, isMember) => ({ object, deployment: object, scaled: { isMember } });
  beforeEach(() => {
    world.machineDeployments.put({ metadata: { name: "decoy", labels: ofThisCluster }, spec: {} });
    world.otherClusters.machineDeployments.put({
      metadata: { name: "small", namespace: "other", labels: ofOtherCluster },
    });
  });

  test.each([
    ["scaled-non-member", scaled(decoy, false)],
    ["scaled-other-cluster", scaled(theirs, true)],
    ["took-neighbours-machine", { kind: "Machine", object: "Machine/other/m", deployment: theirs }],
    ["edited-neighbour", { kind: "MachineDeployment", object: decoy, deployment: decoy }],
  ])("is reported as %s", async (cause, write) => {
    writes = [{ actor: "provider", ...write }];

    expect(await invariants.violations()).toMatchObject([
      { invariant: "neighbour-touched", cause },
    ]);
  });

  test("allows another's write, a refused one, and one to a member of the same name", async () => {
    writes = [
      { actor: "test", ...scaled(decoy, false) },
      { actor: "provider", refused: 403, ...scaled(theirs, false) },
      { actor: "provider", ...scaled("MachineDeployment/small", true) },
    ];

    expect(await invariants.violations()).toEqual([]);
  });
});
