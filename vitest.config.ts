import { defineConfig } from "vitest/config";

const onRealStacks = { testTimeout: 900_000, hookTimeout: 600_000 };

export default defineConfig({
  test: {
    projects: [
      { test: { name: "unit", include: ["tests/unit/*.test.ts"], testTimeout: 60_000 } },
      {
        test: {
          name: "engine",
          include: ["tests/engine/*.test.ts"],
          setupFiles: ["tests/engine/support/setup.ts"],
          testTimeout: 120_000,
          hookTimeout: 600_000,
        },
      },
      { test: { name: "live", include: ["tests/live/*.test.ts"], ...onRealStacks } },
      { test: { name: "slow", include: ["tests/slow/*.test.ts"], ...onRealStacks } },
      {
        test: {
          name: "e2e",
          include: ["tests/e2e/*.e2e.ts", "examples/scenario/*.test.ts"],
          // A stack takes one test at a time.
          fileParallelism: false,
        },
      },
    ],
  },
});
