import { expect, test } from "vitest";
import { Relocation } from "../../lib/stack/clone.ts";

const ports = new Map([
  ["12001", 23002],
  ["23002", 14003],
]);
const relocation = new Relocation("/ci/12001/dev", "/ci/12001/dev/workers/w", ports);

test.each([
  ["--secure-port=12001", "--secure-port=23002"],
  ["https://127.0.0.1:23002/readyz", "https://127.0.0.1:14003/readyz"],
  ["12001", "23002"],
  ["--kubeconfig=/ci/12001/dev/a.kubeconfig", "--kubeconfig=/ci/12001/dev/workers/w/a.kubeconfig"],
  ["/ci/12001/dev2/provider", "/ci/12001/dev2/provider"],
  ["--max-size=120010", "--max-size=120010"],
  ["--qps=15000", "--qps=15000"],
])("in a clone's command, %s becomes %s", (before, after) => {
  expect(relocation.values({ args: [before] })).toEqual({ args: [after] });
});

test("a stored object changes only in its addresses, and keeps its length", () => {
  expect(relocation.addresses("\n\xff\x17https://127.0.0.1:12001\x12=12001")).toBe(
    "\n\xff\x17https://127.0.0.1:23002\x12=12001",
  );
});
