import { expect, test } from "vitest";
import { readManifests } from "../../lib/kubernetes/manifests.ts";
import { refusal } from "./support/errors.ts";
import { useScratch } from "./support/scratch.ts";

const scratch = useScratch();
const object = (name) => ({ apiVersion: "v1", kind: "ServiceAccount", metadata: { name } });
const yaml = (name) => `apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: ${name}\n`;
const read = (content) => readManifests(scratch.write("objects.yaml", content));
const both = `${yaml("a")}---\n${yaml("b")}`;
const list = (...items) => ({ apiVersion: "v1", kind: "List", items });

test.each([
  ["several documents", both],
  ["CRLF line ends", both.replaceAll("\n", "\r\n")],
  ["CR line ends", both.replaceAll("\n", "\r")],
  ["a byte-order mark", `\ufeff${both}`],
  ["empty documents and comments", `---\n# Source: chart\n---\n${both}---\n`],
  ["a List", JSON.stringify(list(object("a"), object("b")))],
  ["a List in a List", JSON.stringify(list(object("a"), list(object("b"))))],
])("reads a file with %s", (_, content) => {
  expect(read(content)).toEqual([object("a"), object("b")]);
});

test("keeps every field, and applies merge keys", () => {
  const [role] = read(`${yaml("a")}rules:\n- &read {verbs: [get]}\n- {<<: *read, resources: [x]}`);
  expect(role.rules).toEqual([{ verbs: ["get"] }, { verbs: ["get"], resources: ["x"] }]);
});

test("reads a folder's YAML files by name, and no others", () => {
  scratch.write("crds/b.YML", yaml("b"));
  scratch.write("crds/a.yaml", yaml("a"));
  for (const other of ["README.md", "._a.yaml", "a.yaml~"]) scratch.write(`crds/${other}`, "{");
  expect(readManifests(scratch.path("crds"))).toEqual([object("a"), object("b")]);
});

test("names a path that does not exist", async () => {
  const path = scratch.path("absent.yaml");
  expect(await refusal(() => readManifests(path))).toContain(`${path} does not exist`);
});

test("names the file and the line of a syntax error", async () => {
  expect(await refusal(() => read(`${yaml("a")}kind: Role\n`))).toMatch(
    /objects\.yaml is not valid YAML.*line 5/,
  );
});

test.each(["just text", "replicas: 2", "apiVersion: v1\nkind: Pod\nmetadata: {}"])(
  "names the document that holds %j instead of an object",
  async (other) => {
    expect(await refusal(() => read(`${yaml("a")}---\n${other}`))).toContain(
      "objects.yaml, document 2 is not a Kubernetes object",
    );
  },
);

test("advises rendering a Helm template", async () => {
  expect(await refusal(() => read(yaml("{{ .Release.Name }}")))).toContain("helm template");
});

test("takes 4 MiB and no more", async () => {
  const largest = `${yaml("a")}#`.padEnd(4 * 2 ** 20, "x");
  expect(read(largest)).toEqual([object("a")]);
  expect(await refusal(() => read(`${largest}x`))).toMatch(/4194305 bytes.*4 MiB\. Split it/);
});
