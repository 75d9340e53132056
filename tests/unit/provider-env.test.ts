import { afterEach, expect, test, vi } from "vitest";
import { reproduction } from "../../engine/report/reproduce.ts";
import { parseSettings } from "../../lib/settings/index.ts";
import { missingValues, withoutSecrets } from "../../lib/settings/provider-env.ts";
import { resolveProvider } from "../../lib/slots/provider.ts";
import { refusal } from "./support/errors.ts";
import { ran } from "./support/reports.ts";

const parse = (providerEnv) => parseSettings({ providerEnv }, "/");
afterEach(() => vi.unstubAllEnvs());

test.each([
  [["A=1", "B=x=y,z", "A=2"], { A: "2", B: "x=y,z" }],
  ["A=", { A: "" }],
  ['{"A": 1, "B": true}', { A: "1", B: "true" }],
  [["MINE"], { MINE: "exported" }],
])("%j is read", (given, env) => {
  vi.stubEnv("MINE", "exported");

  expect(parse(given).providerEnv).toEqual(env);
});

test.each([
  [["MY TOKEN=hunter2"], "use letters, digits and _"],
  [["TOKEN: hunter2"], "write NAME=VALUE"],
  [["KUBECONFIG=/hunter2"], "Remove it"],
  [[`TOKEN=${"hunter2".repeat(5000)}`], "at most 32 KiB"],
])("mistake %# is refused, and its value is not quoted", async (given, rule) => {
  const message = await refusal(() => parse(given));

  expect(message).toContain(rule);
  expect(message).not.toContain("hunter2");
});

test("a name that is not exported has no value", () => {
  expect(missingValues(parse(["NOT_EXPORTED", "A=1"]).providerEnv)).toEqual([
    expect.stringContaining("export NOT_EXPORTED"),
  ]);
});

test("a command that reproduces a test has only the values that can be no credential", () => {
  const settings = parse(["BATCH_MAX_DURATION=1m30s", "LOG_LEVEL=info", "ANY=hunter2"]);

  for (const providerEnv of [settings.providerEnv, withoutSecrets(settings.providerEnv)])
    expect(reproduction(ran("a"), { settings: { ...settings, providerEnv } })).toContain(
      "--provider-env=BATCH_MAX_DURATION=1m30s --provider-env=LOG_LEVEL=info --provider-env=ANY --",
    );
});

test("gates in FEATURE_GATES count as the provider's", async () => {
  const { subject } = await resolveProvider(parse(["FEATURE_GATES=NodeRepair=false"]));

  expect(subject.featureGates).toMatchObject({ NodeRepair: false, NodeOverlay: true });
});
