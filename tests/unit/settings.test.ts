import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseSettings, settingNames, settingsIn } from "../../lib/settings/index.ts";
import { defaultShapes } from "../../lib/settings/shape.ts";
import { refusal } from "./support/errors.ts";
import { check } from "./support/property.ts";

const parse = (raw) => parseSettings(raw, "/base");
const complaint = (raw) => refusal(() => parse(raw));
const shape = (fields = {}) => ({ name: "small", cpu: 2, memory: "4Gi", ...fields });
const shapes = (count) => Array.from({ length: count }, (_, n) => shape({ name: `s${n}` }));

describe("valid settings", () => {
  test("default to a quick self-test on host processes", () => {
    const settings = parse({});
    expect(settings).toMatchObject({
      runtime: "process",
      until: "tests",
      tests: ["contract", "races", "scale", "core"],
      specs: "quick",
      suite: "regression",
      nodes: 10,
      shapes: defaultShapes,
    });
    expect(settings.provider).toBeUndefined();
  });

  test("an earlier provider adds upgrade to the default tests, and to no others", async () => {
    expect(parse({ upgradeFrom: "old" })).toMatchObject({
      upgradeFrom: "/base/old",
      tests: ["contract", "races", "scale", "core", "upgrade"],
    });
    expect(parse({ upgradeFrom: "self-test", tests: "scale" }).tests).toEqual(["scale"]);
    expect(await complaint({ tests: "upgrade" })).toContain("Give --upgrade-from");
  });

  test.each([
    ["runtime", "Process", "process"],
    ["until", " PLATFORM ", "platform"],
    ["specs", "All", "all"],
    ["suite", "Regression", "regression"],
    ["focus", "Drift", "Drift"],
    ["focus", "[Ss]pot", "[Ss]pot"],
    ["nodes", "25", 25],
    ["rerun", 7, "7"],
    ["tests", "Core, scale,", ["core", "scale"]],
    ["coreVersion", "1.5.0", "v1.5.0"],
    ["coreVersion", "V1.5.0-rc.1", "v1.5.0-rc.1"],
    ["providerArgs", "--zones=a,b", ["--zones=a,b"]],
    ["featureGates", "NodeRepair=true, Spot=False", { NodeRepair: true, Spot: false }],
  ])("%s: %j means %j", (name, given, expected) => {
    expect(parse({ [name]: given })[name]).toEqual(expected);
  });

  test.each([
    ["tests", ["core"]],
    ["providerArgs", ["--log-level", "debug"]],
    ["featureGates", { NodeRepair: false }],
    ["programs", { etcd: "/opt/etcd" }],
    ["shapes", [shape()]],
  ])("%s reads the same as a structure and as Pulumi's JSON text", (name, value) => {
    expect(parse({ [name]: value })[name]).toMatchObject(value);
    expect(parse({ [name]: JSON.stringify(value) })).toEqual(parse({ [name]: value }));
  });

  test("relative paths start at the base folder", () => {
    const raw = { provider: "../fork", out: "/reports", programs: { etcd: "bin/etcd" } };
    expect(parse(raw)).toMatchObject({
      provider: "/fork",
      out: "/reports",
      programs: { etcd: "/base/bin/etcd" },
    });
  });

  test("keys of other Pulumi namespaces are ignored", () => {
    const config = { "karpenter-capi-rig:nodes": "3", specs: "all", "kubernetes:context": "prod" };
    expect(settingsIn(config)).toEqual({ nodes: "3", specs: "all" });
  });
});

describe("mistakes", () => {
  test("are reported in one go, a line each", async () => {
    const message = await complaint({
      nodes: "ten",
      until: "done",
      shapes: [shape({ memory: 4 })],
    });
    expect(message.split("\n  - ").slice(1).sort()).toEqual([
      'nodes is "ten": use a whole number from 1 to 1000.',
      "shapes[0].memory is 4: use a quantity from 1M to 1Ei, such as 16Gi.",
      expect.stringMatching(/^until is "done": .*platform.*karpenter.*tests/),
    ]);
  });

  test.each([
    [{ nodes: 2.5 }, /nodes is 2\.5: .*whole number/],
    [{ tests: "scale,cor" }, /tests\[1\] is "cor": .*"core".*"scale"/],
    [{ tests: "," }, /tests is \[\]/],
    [{ tests: '["scale"' }, /tests is .*scale/],
    [{ focus: "" }, /focus is "": give a value, or remove the setting/],
    [{ focus: { secure: "v1:abc" } }, /focus is .*only providerEnv takes secrets/],
    [{ suite: "../other" }, /suite is "\.\.\/other": name a folder/],
    [{ coreVersion: "1.5" }, /coreVersion is "v?1\.5": name a release, such as v\d/],
    [{ featureGates: "Spot=maybe" }, /featureGates\.Spot is "maybe": .*Name=true or Name=false/],
    [{ featureGates: "Spot" }, /featureGates\.Spot is missing: .*Name=true or Name=false/],
    [{ shapes: [shape({ name: "manual" })] }, /name is "manual": .*reserved; choose another/],
    [{ shapes: [shape({ name: "big one" })] }, /name is "big one": use at most 63 letters/],
    [{ shapes: [shape({ name: "Manual" })] }, /name is "Manual": .*reserved/],
    [
      { shapes: [shape({ name: "A_b" }), shape({ name: "a-b" })] },
      /both make the MachineDeployment a-b/,
    ],
    [
      { providerIdFormat: "aws:///one" },
      /is "aws:\/\/\/one": give a scheme and a path with \{name\}/,
    ],
    [{ priceAnnotation: "the price" }, /is "the price": use a key/],
    [{ shapes: [shape(), shape()] }, /two named small.*Rename one/],
    [{ shapes: [shape({ min: 3, max: 2 })] }, /min is 3: use no more than its max, 2/],
    [
      { shapes: [shape({ reserved: { cpu: 2 } })] },
      /reserved.cpu is 2: use less than the shape has/,
    ],
    [{ shapes: [shape({ reserved: { cpu: 1 } })], kubemark: "k" }, /needs the built-in Kubemark/],
    [
      { shapes: [shape({ labels: { "kubernetes.io/arch": "x" } })] },
      /kubernetes.io.arch.*another field/,
    ],
    [{ shapes: [shape({ resources: { cpu: 1 } })] }, /resources.cpu: name an extended resource/],
    [{ shapes: [shape({ resources: { "a.io/b": 0.5 } })] }, /is 0.5: use a whole quantity/],
    [{ shapes: [shape({ taints: [{ key: "a", efect: "NoSchedule" }] })] }, /Did you mean effect/],
    [
      { shapes: [shape({ gpus: 1 })] },
      /gpus is not a setting. Use any of name, deploymentName, cpu/,
    ],
    [{ bananas: 1 }, /bananas is not a setting. Remove it/],
    [{ repeat: 101 }, /repeat is 101: use a whole number from 1 to 100/],
    [{ crds: "crds" }, /Set provider too/],
    [{ rbac: "rbac.yaml" }, /Set provider too/],
    [{ shapes: [shape({ price: null })] }, /shapes\[0\].price is null: use a number/],
    [{ shapes: [shape({ price: " " })] }, /shapes\[0\].price is "": give a price/],
    [{ overlays: [{ name: "a", price: 1, priceAdjustment: -1 }] }, /overlays\[0\].*not both/],
    [{ overlays: [{ name: "a", priceAdjustment: "10%" }] }, /is "10%": use a sign/],
    [{ overlays: [{ name: "a", capacity: { cpu: 1 } }] }, /extended resources only/],
    [{ overlays: [{ name: "a", requirements: [{ key: "k", operator: "In" }] }] }, /needs them/],
    [{ overlays: [{ name: "a", prize: 1 }] }, /prize is not a setting. Did you mean price/],
    [{ overlays: [{ name: "a" }, { name: "a" }] }, /overlays has two named a/],
    [{ coreDir: "core", coreVersion: "v1.5.0" }, /core and coreVersion is v1\.5\.0: set only one/],
  ])("%j is refused with its value and a remedy", async (raw, expected) => {
    expect(await complaint(raw)).toMatch(expected);
  });

  test.each([
    [{ node: 3 }, "node is not a setting. Did you mean nodes?"],
    [{ "core-version": "v1.5.0" }, "Did you mean coreVersion?"],
    [{ Provider: "fork" }, "Did you mean provider?"],
    [{ programs: { etdc: "x" } }, "programs.etdc is not a setting. Did you mean etcd?"],
    [{ shapes: [shape({ zones: "a" })] }, "shapes[0].zones is not a setting. Did you mean zone?"],
  ])("%j is answered with the nearest key", async (raw, expected) => {
    expect(await complaint(raw)).toContain(expected);
  });

  test("no value of any setting causes a crash", () => {
    const values = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.json({ maxDepth: 2 }), fc.string());
    check(
      fc.property(fc.constantFrom(...settingNames), values, (name, value) => {
        try {
          parse({ [name]: value });
        } catch (error) {
          expect(error.message).toMatch(/^The configuration is not valid/);
        }
      }),
    );
  });
});

describe("limits", () => {
  test.each([1, 1000])("%i nodes are allowed", (nodes) => {
    expect(parse({ nodes }).nodes).toBe(nodes);
  });

  test.each([0, 1001])("%i nodes are not", async (nodes) => {
    expect(await complaint({ nodes })).toContain(
      `nodes is ${nodes}: use a whole number from 1 to 1000.`,
    );
  });

  test("there may be 50 shapes, and the complaint about more is short", async () => {
    expect(parse({ shapes: shapes(50) }).shapes).toHaveLength(50);
    const message = await complaint({ shapes: shapes(51) });
    expect(message).toMatch(/shapes is .*50/);
    expect(message.length).toBeLessThan(300);
  });

  const roomForThree = [shape({ max: 3 }), shape({ name: "cheap", capacityType: "spot" })];

  test("the scale test must fit the on-demand shapes", async () => {
    expect(parse({ shapes: roomForThree, nodes: 3 }).nodes).toBe(3);
    expect(await complaint({ shapes: roomForThree, nodes: 4 })).toContain(
      "nodes is 4: the on-demand shapes with no taint allow 3. Lower it, or raise a max.",
    );
  });

  test.each([{ tests: "core" }, { until: "karpenter" }])("with %j it need not fit", (raw) => {
    expect(parse({ shapes: roomForThree, nodes: 4, ...raw }).nodes).toBe(4);
  });
});
