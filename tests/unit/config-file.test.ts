import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { ConfigFile } from "../../cli/pulumi/config-file.ts";
import { refusal } from "./support/errors.ts";
import { awkwardText, check } from "./support/property.ts";
import { useScratch } from "./support/scratch.ts";

const scratch = useScratch();
const textOf = (file) => readFileSync(file.path, "utf8");
const stored = `encryptionsalt: v1:abc
config:
  # Enough to show the race.
  karpenter-capi-rig:nodes: "100"
  kubernetes:context: other
`;

function fileWith(content) {
  scratch.write("home/config/Pulumi.dev.yaml", content);
  return new ConfigFile("dev");
}

test("a new stack has no settings, and its first are saved as Pulumi reads them", () => {
  const file = new ConfigFile("dev");
  expect(file.read()).toEqual({});
  file.update({ providerArgs: ["--v=2"] });
  expect(parse(textOf(file))).toEqual({ config: { "karpenter-capi-rig:providerArgs": ["--v=2"] } });
  expect(new ConfigFile("other").read()).toEqual({});
});

test.each([
  ["Pulumi's own form", stored],
  ["CRLF line ends", stored.replaceAll("\n", "\r\n")],
  ["a byte-order mark", `\ufeff${stored}`],
])("reads the rig's keys from a file with %s", (_, content) => {
  expect(fileWith(content).read()).toEqual({ nodes: "100" });
});

test.each(["", "# To do\n", "config:\n", "config: {}\n", "encryptionsalt: v1:abc\n"])(
  "%j has no settings, and can be given some",
  (content) => {
    const file = fileWith(content);
    expect(file.read()).toEqual({});
    file.update({ specs: "all" });
    expect(file.read()).toEqual({ specs: "all" });
  },
);

test("an update keeps comments and all other keys", () => {
  const file = fileWith(stored);
  file.update({ nodes: "5" });
  expect(textOf(file)).toBe(stored.replace("100", "5"));
});

test("an update replaces a key that was written without its namespace", () => {
  const file = fileWith("config:\n  specs: quick\n");
  file.update({ specs: "all" });
  expect(parse(textOf(file)).config).toEqual({ "karpenter-capi-rig:specs": "all" });
});

test("an empty value removes the key", () => {
  const file = fileWith(stored);
  file.update({ nodes: "", focus: "" });
  expect(parse(textOf(file)).config).toEqual({ "kubernetes:context": "other" });
});

test("any text is read back as it was given", () => {
  const texts = fc.oneof(awkwardText, fc.constantFrom("true", "null", "1.10", "0x10", "~"));
  check(
    fc.property(texts, (focus) => {
      fc.pre(focus.trim() !== "");
      const file = fileWith(stored);
      file.update({ focus });
      expect(file.read()).toEqual({ nodes: "100", focus });
    }),
  );
});

test("broken YAML is refused by name, and not overwritten", async () => {
  const file = fileWith("config: [\n");
  expect(await refusal(() => file.read())).toContain(`${file.path} is not valid YAML`);
  await refusal(() => file.update({ nodes: "5" }));
  expect(textOf(file)).toBe("config: [\n");
});
