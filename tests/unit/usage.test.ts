import { afterEach, describe, expect, test } from "vitest";
import { Daemons } from "../../lib/host/daemons.ts";
import { startMeter, usageOf } from "../../lib/host/usage.ts";
import { StackFolder } from "../../lib/paths.ts";
import { removeStackFolder } from "../../lib/stack/teardown.ts";
import { eventually, idle, logOf } from "./support/daemons.ts";
import { useScratch } from "./support/scratch.ts";

useScratch();
const folder = () => StackFolder.of("dev");
afterEach(() => removeStackFolder(folder()));

const burn = "while (process.cpuUsage().user < 6e5);";
const hold = "globalThis.held = Buffer.alloc(200 << 20, 1);";
const ready = `console.log("ready"); ${idle}`;
const child = (how, script) =>
  `require("child_process").${how}(process.execPath, ["-e", ${JSON.stringify(script)}], { stdio: "inherit" });`;

async function start(name, script) {
  const cwd = folder().workDir(name);
  const command = { file: process.execPath, args: ["-e", script], env: {}, cwd };
  await new Daemons(folder()).start(name, command);
  await eventually(() => logOf(folder(), name)).toContain("ready");
}

const byName = (components) => Object.fromEntries(components.map((each) => [each.name, each]));

describe.runIf(process.platform === "linux")("on Linux", () => {
  test("kubelets, running or ended, count apart from their host", async () => {
    await start("hollow-host", child("spawnSync", burn) + child("spawn", burn + hold + ready));

    const { "hollow-host": host, "hollow-kubelets": kubelets } = byName(usageOf(folder()));

    expect(kubelets.cpuSeconds).toBeGreaterThan(1.1);
    expect(kubelets.memoryMiB).toBeGreaterThan(200);
    expect(host.cpuSeconds).toBeLessThan(0.6);
    expect(host.memoryMiB).toBeLessThan(200);
  });

  test("a meter leaves out what was used before it started", async () => {
    await start("early", burn + ready);
    const meter = startMeter(folder());
    await start("late", burn + ready);

    const { components, busyPercent } = meter();

    expect(components.map(({ name }) => name)).toEqual(["late", "early"]);
    expect(byName(components).early.cpuSeconds).toBeLessThan(0.5);
    expect(byName(components).late.cpuSeconds).toBeGreaterThanOrEqual(0.5);
    expect(busyPercent).toBeGreaterThan(0);
  });
});
