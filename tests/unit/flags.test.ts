import { resolve } from "node:path";
import { Command } from "commander";
import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { settingNames } from "../../lib/settings/index.ts";
import { overlay, stackName, withStackSettingFlags } from "../../cli/flags.ts";
import { refusal } from "./support/errors.ts";
import { awkwardText, check } from "./support/property.ts";

beforeEach(() => {
  for (const name of ["RIG_STACK", "TEST_SUITE", "KARPENTER_CORE_DIR"]) vi.stubEnv(name, undefined);
});
afterEach(() => vi.unstubAllEnvs());

describe("stackName", () => {
  test("is the flag, or else RIG_STACK, or else dev", () => {
    expect(stackName()).toBe("dev");
    vi.stubEnv("RIG_STACK", "exported");
    expect(stackName()).toBe("exported");
    expect(stackName("PR_12.a-b")).toBe("PR_12.a-b");
  });

  test("keeps a branch's name readable", () => {
    expect(stackName("fix/spot price")).toMatch(/^fix-spot-price-[0-9a-f]{8}$/);
  });

  test("tells apart names that read alike", () => {
    const long = "x".repeat(70);
    const names = ["a/b", "a b", "a-b", "修正", "機能", `${long}1`, `${long}2`];
    expect(new Set(names.map((name) => stackName(name))).size).toBe(names.length);
  });

  test("is always one safe path segment, which names the same stack again", () => {
    const given = fc.oneof(awkwardText, fc.constantFrom(".", "..", "../up", "-f", "x".repeat(300)));
    check(
      fc.property(given, (text) => {
        fc.pre(text.trim() !== "");
        expect(stackName(text)).toMatch(/^\w[\w.-]{0,63}$/);
        expect(stackName(stackName(text))).toBe(stackName(text));
      }),
    );
  });

  test.each(["", "  "])("refuses %j", async (name) => {
    expect(await refusal(() => stackName(name))).toContain("--stack is empty");
  });
});

describe("flags over stored settings", () => {
  const command = () => withStackSettingFlags(new Command().exitOverride());
  const apply = (stored, ...args) =>
    overlay(stored, command().parse(args, { from: "user" }).opts());

  test("replace what they name, and keep the rest", () => {
    expect(apply({ nodes: 5, specs: "all" }, "--nodes", "20", "--stack", "a")).toEqual({
      nodes: "20",
      specs: "all",
    });
  });

  test.each(["focus", "out"])("an empty --%s restores the default", (name) => {
    expect(apply({ [name]: "stored" }, `--${name}`, "")).toEqual({});
  });

  test("paths start at the working folder, and patterns are not paths", () => {
    expect(apply({}, "--provider", "../fork", "--focus", "../fork")).toEqual({
      provider: resolve("../fork"),
      focus: "../fork",
    });
  });

  test("repeated provider arguments keep their order, and replace the stored ones", () => {
    const args = ["--provider-arg", "--v=2", "--provider-arg", "--zones=a,b"];
    expect(apply({ providerArgs: ["--old"] }, ...args)).toEqual({
      providerArgs: ["--v=2", "--zones=a,b"],
    });
  });

  test("an empty provider argument clears the list", () => {
    expect(apply({ providerArgs: ["--old"] }, "--provider-arg=")).toEqual({ providerArgs: [] });
  });

  test("files among the scenarios, shapes and overlays start at the working folder", () => {
    const args = ["--tests=scale,e2e/gpu.ts", "--shapes=shapes.json", '--overlays=["a.yaml"]'];
    expect(apply({}, ...args)).toEqual({
      tests: ["scale", resolve("e2e/gpu.ts")],
      shapes: resolve("shapes.json"),
      overlays: [resolve("a.yaml")],
    });
  });

  test("upstream's variables count as flags, and yield to them", () => {
    vi.stubEnv("TEST_SUITE", "performance");
    vi.stubEnv("KARPENTER_CORE_DIR", "/src/core");
    expect(apply({ suite: "stored" })).toEqual({ suite: "performance", coreDir: "/src/core" });
    expect(apply({}, "--suite", "given").suite).toBe("given");
  });

  test("no flag is dropped for want of a setting of its name", () => {
    const names = command().options.map((option) => option.attributeName());
    expect(names.filter((name) => !settingNames.includes(name))).toEqual(["stack", "providerArg"]);
  });
});
