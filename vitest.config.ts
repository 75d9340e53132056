import { defineConfig } from "vitest/config";
import { e2eOptions } from "./tests/e2e/options.ts";

export default defineConfig({
  test: {
    projects: [
      { test: { name: "unit", include: ["tests/unit/**/*.test.ts"], testTimeout: 60_000 } },
      {
        test: {
          name: "live",
          include: ["tests/live/*.test.ts"],
          fileParallelism: false,
          testTimeout: 600_000,
          hookTimeout: 600_000,
        },
      },
      { test: { name: "e2e", ...e2eOptions } },
    ],
  },
});
