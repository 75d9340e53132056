// Node's module hooks for a scenario of the user's. Its repository may have no package.json, and no
// copy of the rig or another one.
import { readFileSync } from "node:fs";
import { URL } from "node:url";

/** @type {import("node:module").ResolveHook} */
export async function resolve(specifier, context, next) {
  if (specifier === "karpenter-capi-rig/testing")
    return next(new URL("../testing.ts", import.meta.url).href, context);
  if (specifier === "vitest") {
    const isEngine = context.parentURL?.startsWith(new URL("..", import.meta.url).href);
    return next(
      isEngine ? specifier : new URL("vitest-stand-in.ts", import.meta.url).href,
      context,
    );
  }
  const resolved = await next(specifier, context);
  if (resolved.format !== "commonjs" && resolved.format !== undefined) return resolved;
  // With no "type": "module", a file would be CommonJS, whose imports these hooks do not see.
  const url = resolved.url.replace(/(%3F|\?)tsx-commonjs.*/, "");
  const isScenario = context.parentURL?.endsWith("/engine/run/scenarios.ts");
  const isOwnScript =
    /^file:.*\.[jt]s$/.test(url) && (isScenario || !url.includes("/node_modules/"));
  const isModule = isOwnScript && /^\s*(import|export)\b/m.test(readFileSync(new URL(url), "utf8"));
  return isModule ? { ...resolved, url, format: "module" } : resolved;
}
