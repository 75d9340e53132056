import { vi } from "vitest";

vi.mock("../../../engine/cluster/client.ts", async (original) => ({
  ...(await original()),
  Client: (await import("./fake-cluster.ts")).FakeClient,
}));
