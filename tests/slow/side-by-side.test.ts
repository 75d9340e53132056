import { readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execaSync } from "execa";
import { expect, test } from "vitest";
import { shellQuote } from "../../lib/host/exec.ts";
import { useHome } from "../live/support/home.ts";

// Each checkout has a home of its own.
const homes = [useHome(), useHome()];

test("runs that need one program at the same moment build it once", async () => {
  const [home] = homes;
  const go = execaSync("sh", ["-c", "command -v go"]).stdout;
  const calls = home.write("calls", "");
  home.write("bin/go", `#!/bin/sh\necho "$1" >>${shellQuote(calls)}\nexec ${go} "$@"\n`, 0o755);
  const PATH = [home.path("bin"), process.env.PATH].join(delimiter);
  const env = { PATH, RIG_CACHE: home.path("cache") };

  const paths = await Promise.all(homes.map((each) => each.succeeds(["setup", "etcd"], { env })));

  expect(paths[0]).toBe(paths[1]);
  expect(home.read(calls)).toBe("build\n");
});

test("stacks of one name in two checkouts start together, and outlive each other", async () => {
  await Promise.all(homes.map((home) => home.ends(0, ["up", "--until=platform"])));

  const ports = homes.flatMap((home) => readdirSync(join(home.folder().path, "ports")));
  expect(new Set(ports).size).toBe(ports.length);
  await homes[0].succeeds(["destroy"]);
  homes[0].expectNothingLeft();
  expect(await homes[1].succeeds(["status"])).toMatch(/cluster-api +running/);
});
