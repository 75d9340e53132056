// Each input that a provider reads changes what it does.
import {
  causedBy,
  deletionMark,
  maxSizeAnnotation,
  minSizeAnnotation,
} from "../../../engine/built-in.ts";
import {
  allow,
  arch,
  capacityPrefix,
  CheckFailed,
  Claims,
  count,
  createNodePool,
  describeCounts,
  instanceType,
  isRunning,
  kinds,
  labelOf,
  lonePods,
  Management,
  oneOf,
  plainShape,
  type PodOptions,
  restsWith,
  type Shape,
  waitFor,
  zone,
} from "../../../engine/testing.ts";
import { watchForDrift, writesNothing } from "../shared/rest.ts";
import {
  addShapes,
  anyOf,
  cheapest,
  expectShape,
  gets,
  podsRun,
  rule,
  stepSeconds,
} from "./rule.ts";

const scaleFromZero = "Cluster API's scale-from-zero annotations say what a shape's nodes have.";

rule(
  "each capacity annotation decides a launch, with five shapes launching at once",
  { seconds: 15, because: scaleFromZero },
  async (context) => {
    const small = { cpu: 2, memory: "4Gi", ephemeralStorage: "20Gi", maxPods: 20, resources: {} };
    const gpu = "nvidia.com/gpu";
    const cases = [
      { name: "b-cpu", has: { cpu: 8 }, requests: { cpu: "5" } },
      { name: "c-memory", has: { memory: "32Gi" }, requests: { memory: "20Gi" } },
      {
        name: "d-disk",
        has: { ephemeralStorage: "200Gi" },
        requests: { "ephemeral-storage": "120Gi" },
      },
      { name: "e-pods", has: { maxPods: 200 }, requests: { pods: "150" } },
      { name: "f-gpu", has: { resources: { [gpu]: 2 } }, requests: { [gpu]: "2" } },
    ] as const;
    const [decoy, ...shapes] = await addShapes(new Management(context), [
      { ...small, ...cheapest, name: "a-small", resources: { [gpu]: 1 } },
      ...cases.map(({ name, has }) => ({ ...small, ...has, name })),
    ]);
    const claims = await Claims.of(context);

    await Promise.all(
      cases.map(({ name, requests }) => claims.create(name, anyOf(decoy, ...shapes), requests)),
    );

    for (const shape of shapes) await gets(context, claims, shape.name, shape);
    await restsWith(context, cases.length);
  },
);

rule(
  "pods get the zone, the architecture and the size that they ask for, and then all stays at rest",
  {
    seconds: 20,
    because: "Core schedules by what GetInstanceTypes says, and replaces a node that has drifted.",
  },
  async (context) => {
    const { world, signal } = context;
    const base = { cpu: 2, zone: "near", arch: "amd64" } as const;
    const shapes = await addShapes(new Management(context), [
      { ...base, ...cheapest, name: "a-plain" },
      { ...base, name: "b-far", zone: "far" },
      { ...base, name: "c-arm", arch: "arm64" },
      { ...base, name: "d-large", cpu: 16 },
    ]);
    const [, far, arm, large] = shapes;
    const requirements = [
      ...anyOf(...shapes),
      oneOf(arch, "amd64", "arm64"),
      oneOf(zone, "near", "far"),
    ];
    await createNodePool(context, "any", { requirements });
    const expectNoDrift = watchForDrift(context);
    const made = new Set<string>();
    world.nodeClaims.onChange(({ metadata }) => made.add(metadata.name), signal);
    const wishes: { shape: Shape; options: PodOptions }[] = [
      { shape: far, options: { nodeSelector: { [zone]: "far" } } },
      { shape: arm, options: { nodeSelector: { [arch]: "arm64" } } },
      { shape: large, options: { cpu: "10" } },
    ];

    for (const { shape, options } of wishes)
      await world.workload.create(lonePods(shape.name, 1, options));

    const nodes = await podsRun(context, wishes.length).finally(expectNoDrift);
    for (const { shape } of wishes) {
      const pod = world.pods
        .list()
        .find((each) => isRunning(each) && labelOf(each, "app") === shape.name);
      const node = nodes.find(({ metadata }) => metadata.name === pod?.spec.nodeName);
      expectShape(`Pod ${pod?.metadata.name}`, node, shape);
    }
    await restsWith(context, wishes.length).finally(expectNoDrift);
    await writesNothing(context, 5);
    expectNoDrift();
    if (made.size > wishes.length)
      throw new CheckFailed(`It took ${made.size} NodeClaims to run ${wishes.length} pods.`);
  },
);

rule(
  "a label decides a launch, from the annotation or from any domain that Cluster API copies to Nodes",
  {
    seconds: 10,
    because: "The Node gets the shape's own value, so a pod that asked for another never runs.",
  },
  async (context) => {
    const management = new Management(context);
    const annotated = "example.com/rack";
    const copied = [
      "node-role.kubernetes.io/worker",
      "node-restriction.kubernetes.io/team",
      "example.node-restriction.kubernetes.io/team",
      "node.cluster.x-k8s.io/pool",
      "example.node.cluster.x-k8s.io/pool",
    ];
    const keys = [annotated, ...copied];
    const right = Object.fromEntries(keys.map((key) => [key, "right"]));
    // Each decoy is wrong in one label alone.
    const [fitting, ...decoys] = await addShapes(management, [
      { name: "z-right", labels: right },
      ...keys.map((key, index) => ({
        ...cheapest,
        name: `a-wrong-${index + 1}`,
        labels: { ...right, [key]: "wrong" },
      })),
    ]);
    for (const { name } of [fitting, ...decoys]) {
      const { annotations = {} } =
        (await management.get(kinds.machineDeployment, name))?.metadata ?? {};
      const key = `${capacityPrefix}labels`;
      const pairs = annotations[key]
        ?.split(",")
        .filter((pair) => !copied.includes(pair.split("=")[0] ?? ""));
      await management.patch(kinds.machineDeployment, name, {
        metadata: { annotations: { [key]: pairs?.join() } },
      });
    }
    const claims = await Claims.of(context);

    await claims.create("choosy", [
      ...anyOf(fitting, ...decoys),
      ...keys.map((key) => oneOf(key, "right")),
    ]);

    await gets(context, claims, "choosy", fitting);
  },
);

rule(
  "a shape with a label that the NodePool does not name takes a pod",
  { seconds: 10, because: "A NodeClaim's requirements limit only the labels that they name." },
  async (context) => {
    const labels = { "example.com/rack": "r1" };
    const shape = await new Management(context).addShape({ name: "racked", labels });
    await createNodePool(context, "any", { requirements: anyOf(shape) });

    await context.world.workload.create(lonePods("web", 1));

    await podsRun(context, 1);
  },
);

rule(
  "a shape with no maxPods annotation takes a pod",
  { seconds: 10, because: "That annotation is optional, and a kubelet's default is 110." },
  async (context) => {
    const annotations = { [`${capacityPrefix}maxPods`]: null };
    const shape = await new Management(context).addShape({ name: "sparse" }, annotations);
    await createNodePool(context, "any", { requirements: anyOf(shape) });

    await context.world.workload.create(lonePods("web", 1));

    await podsRun(context, 1);
  },
);

rule(
  "a pod gets no machine whose template has a taint that it does not tolerate",
  {
    seconds: 10,
    feature: "taints",
    because: "Cluster API puts a Machine's taints on its Node, so the pod would never run.",
  },
  async (context) => {
    const { world, signal } = context;
    const management = new Management(context);
    const [tainted, plain] = await addShapes(management, [
      { ...cheapest, name: "a-tainted" },
      { name: "b-plain" },
    ]);
    const taints = [{ key: "example.com/reserved", effect: "NoSchedule", propagation: "Always" }];
    await management.patch(kinds.machineDeployment, tainted.name, {
      spec: { template: { spec: { taints } } },
    });
    await createNodePool(context, "either", { requirements: anyOf(tainted, plain) });

    await world.workload.create(lonePods("intolerant", 1));

    const hasNode = (): true | string => count(world).Nodes > 0 || describeCounts(count(world));
    await waitFor("a Node", hasNode, { seconds: stepSeconds, signal });
    if (world.nodes.list().some((node) => labelOf(node, instanceType) === tainted.name))
      throw causedBy("taint-ignored", new CheckFailed(`It launched ${tainted.name}.`));
    await podsRun(context, 1);
  },
);

rule(
  "a NodeClass's selector leaves out the members that it does not match",
  { seconds: 10, because: "The user has excluded them." },
  async (context) => {
    const [pool, tier] = ["example.com/pool", "example.com/tier"];
    const shapes = await addShapes(new Management(context), [
      { ...cheapest, name: "a-other-pool", deploymentLabels: { [pool]: "red", [tier]: "high" } },
      { ...cheapest, name: "b-other-tier", deploymentLabels: { [pool]: "blue", [tier]: "low" } },
      { name: "c-selected", deploymentLabels: { [pool]: "blue", [tier]: "high" } },
    ]);
    const scalableResourceSelector = {
      matchLabels: { [pool]: "blue" },
      matchExpressions: [oneOf(tier, "high")],
    };
    const claims = await Claims.of(context, { scalableResourceSelector });

    await claims.create("selective", anyOf(...shapes));

    await gets(context, claims, "selective", shapes[2]);
  },
);

rule(
  "a MachineDeployment is launched only while it is a member",
  { seconds: 10, because: "The member label is how a user hands one over, and takes it back." },
  async (context) => {
    const management = new Management(context);
    const [former, recent] = await Promise.all([
      management.addShape({ ...cheapest, name: "a-former" }),
      management.addShape({ name: "b-recent" }, {}, { isMember: false }),
    ]);
    await management.setMember(former, false);
    await management.setMember(recent, true);
    const claims = await Claims.of(context);

    await claims.create("either", anyOf(former, recent));

    await gets(context, claims, "either", recent);
  },
);

rule(
  "a full shape gives way to one with no bounds, until its maximum is raised",
  {
    seconds: 15,
    feature: "maximum-size",
    because: "The maximum is the user's limit, and a pod that fits elsewhere must still run.",
  },
  async (context) => {
    const management = new Management(context);
    const [limited, open] = await Promise.all([
      management.addShape({ ...cheapest, name: "a-limited", max: 1 }),
      management.addShape(
        { name: "b-open" },
        { [minSizeAnnotation]: null, [maxSizeAnnotation]: null },
      ),
    ]);
    const claims = await Claims.of(context);
    await claims.create("filling", anyOf(limited));
    await gets(context, claims, "filling", limited);

    await claims.create("overflowing", anyOf(limited, open));
    await gets(context, claims, "overflowing", open);

    await management.patch(kinds.machineDeployment, limited.name, {
      metadata: { annotations: { [maxSizeAnnotation]: "2" } },
    });
    await claims.launch("meanwhile", anyOf(plainShape(context)));
    await claims.create("admitted", anyOf(limited));
    await gets(context, claims, "admitted", limited);
  },
);

rule(
  "a shape stays at its minimum, and a deletion that is refused for that leaves no mark",
  {
    seconds: 15,
    because:
      "The minimum is the user's limit, and a mark that stays picks the next scale-down's victim.",
  },
  async (context) => {
    const { world, signal } = context;
    const management = new Management(context);
    const shape = await management.addShape({ name: "never-empty", min: 1 });
    await allow(() => world.minimumSizeMachines().some((name) => name.startsWith(shape.name)), {
      seconds: stepSeconds,
      signal,
    });
    const claims = await Claims.of(context);
    await claims.create("last", anyOf(shape));
    await claims.initialized("last", stepSeconds);
    let isEmptied = false;
    world.machineDeployments.onChange(({ metadata, spec }) => {
      isEmptied ||= metadata.name === shape.name && spec.replicas === 0;
    }, signal);

    await claims.delete("last");

    // A provider may keep the NodeClaim, or replace its Machine.
    await allow(() => isEmptied || !claims.get("last"), { seconds: 8, signal });
    if (isEmptied)
      throw causedBy(
        "minimum-ignored",
        new CheckFailed(`${shape.name} went to 0 replicas. Its minimum is 1.`),
      );
    const isUnmarked = (): boolean =>
      world.machines
        .list()
        .every(
          ({ metadata }) =>
            metadata.deletionTimestamp ?? !(deletionMark in (metadata.annotations ?? {})),
        );
    if (!(await allow(isUnmarked, { seconds: stepSeconds, signal })))
      throw causedBy("mark-left", new CheckFailed("The Machine stays, and has the deletion mark."));
    await management.patch(kinds.machineDeployment, shape.name, {
      metadata: { annotations: { [minSizeAnnotation]: "0" } },
    });
    await management.delete(kinds.machineDeployment, shape.name);
  },
);
