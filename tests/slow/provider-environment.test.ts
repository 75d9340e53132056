import { join } from "node:path";
import { expect, test } from "vitest";
import { filesBelow } from "../../lib/host/files.ts";
import { useHome } from "../live/support/home.ts";

const home = useHome();
const secret = "correct-horse $(HOME) é";

const providerLine = () => home.processes().find((line) => line.includes("--health-probe-port"));
const filesWith = (text, ...folders) =>
  folders.flatMap((folder) =>
    filesBelow(folder).filter((file) => home.read(join(folder, file)).includes(text)),
  );

test("a variable reaches the provider, lasts, and is in no state, configuration or report", async () => {
  const flags = ["--until=karpenter", "--provider-env=MY_TOKEN", "--provider-env=LOG_LEVEL=info"];
  await home.ends(0, ["up", ...flags], { env: { MY_TOKEN: secret } });
  expect(await home.succeeds(["up"])).toMatch(/is up: \d+ unchanged/);

  const { out, report } = await home.ends(1, [
    "test",
    home.write(
      "fails.test.ts",
      `import { test } from "karpenter-capi-rig/testing";
    test("fails", async () => { throw new Error("on purpose"); });`,
    ),
  ]);

  expect(providerLine()).toContain("MY_TOKEN=correct-horse $(HOME)");
  expect(providerLine()).toContain("LOG_LEVEL=info");
  expect(report.tests[0].reproduce).toContain("--provider-env=MY_TOKEN ");
  await home.succeeds(["preview", `--save=${join(out, "preview.json")}`]);
  expect(
    filesWith("correct-horse", out, home.path("home", ".pulumi"), home.path("home", "config")),
  ).toEqual([]);
  expect(home.read(home.folder().description)).not.toContain("correct-horse");

  await home.succeeds(["destroy"]);
  await home.ends(0, ["up"]);
  expect(providerLine()).toContain("MY_TOKEN=correct-horse");
});

test.each([
  ["flags", /--cluster-api-token=(\S+)/],
  ["env", /CLUSTER_API_TOKEN=(\S+)/],
])(
  "with a URL and a token as %s, the provider works, also behind the proxy",
  async (way, where) => {
    await home.ends(0, ["up", "--until=karpenter", `--management-access=${way}`]);
    const [, token] = where.exec(providerLine());

    const { out } = await home.ends(0, ["test", "races", "--focus=last place"]);

    expect(providerLine()).not.toContain("--cluster-api-kubeconfig");
    expect(filesWith(token, out, home.path("home", ".pulumi"))).toEqual([]);
  },
);
