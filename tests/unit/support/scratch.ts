import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, vi } from "vitest";

/**
 * Gives each test of the file an empty folder, which also holds RIG_HOME and RIG_CACHE.
 * Hooks that are declared after this call clean up before the folder is removed.
 */
export function useScratch() {
  let root;
  const path = (...parts) => join(root, ...parts);

  beforeEach(() => {
    root = realpathSync(mkdtempSync(join(tmpdir(), "rig-unit-")));
    vi.stubEnv("TMPDIR", root);
    vi.stubEnv("RIG_HOME", path("home"));
    vi.stubEnv("RIG_CACHE", path("cache"));
  });
  afterEach(() => {
    vi.unstubAllEnvs();
    rmSync(root, { recursive: true, force: true });
  });

  function write(name, content, mode = 0o644) {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content, { mode });
    return path(name);
  }
  return { path, write };
}
