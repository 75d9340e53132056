// The setting `providerEnv`. Any of its values may be a credential.
import { z } from "zod";
import { scalar } from "./fields.ts";
import { fromJson } from "./lists.ts";

export type ProviderEnv = Record<string, string>;

/** Stands for a value wherever settings are shown, or stored unencrypted. */
export const hidden = "(hidden)";

const maxVariables = 100;
const maxValueKiB = 32;

/** A number, a duration, a switch, a log level or a list of feature gates. */
const harmless =
  /^(|\d{1,6}(\.\d+)?|(\d{1,6}(\.\d+)?(ms|s|m|h))+|true|false|on|off|debug|info|warn|error|([a-z]+=(true|false),?)+)$/i;

/** Takes a map, or a list of NAME=VALUE. */
export const providerEnvSchema = z.preprocess(
  (given) => {
    const value = fromJson(given);
    if (typeof value !== "string" && !Array.isArray(value)) return value;
    return Object.fromEntries([value].flat().map((entry) => pairIn(String(entry))));
  },
  z.record(z.string(), scalar, "give a map, or a list of NAME=VALUE"),
);

/** With no `=`, the value is that of the user's own variable, as in `docker run`. */
function pairIn(entry: string): [string, string] {
  const [name = "", ...value] = entry.split("=");
  return value.length > 0 ? [name, value.join("=")] : [name, process.env[name] ?? hidden];
}

/** A sentence for each mistake. None quotes a value. */
export function providerEnvProblems(env: ProviderEnv): string[] {
  const entries = Object.entries(env);
  if (entries.length > maxVariables)
    return [`providerEnv has ${entries.length} variables. Give at most ${maxVariables}.`];
  return entries.flatMap(([name, value]) => {
    if (!/^[A-Za-z_]\w{0,127}$/.test(name))
      return `providerEnv has the name "${/^[\w.-]{0,40}/.exec(name)?.[0]}…": use letters, digits and _, and write NAME=VALUE.`;
    if (name === "KUBECONFIG")
      return "providerEnv has KUBECONFIG, by which the rig gives the provider its cluster. Remove it.";
    return value.length > maxValueKiB * 1024 || value.includes("\0")
      ? `providerEnv.${name}: a value is text of at most ${maxValueKiB} KiB. Shorten it.`
      : [];
  });
}

/** For a stack that is about to be made, which needs every value. */
export function missingValues(env: ProviderEnv): string[] {
  return Object.keys(env)
    .filter((name) => env[name] === hidden && /^\w+$/.test(name))
    .map((name) => `providerEnv.${name} has no value. Write ${name}=VALUE, or export ${name}.`);
}

export function mayBeSecret(value: string): boolean {
  return !harmless.test(value);
}

export function withoutSecrets(env: ProviderEnv): ProviderEnv {
  return Object.fromEntries(
    Object.entries(env).map(([name, value]) => [name, mayBeSecret(value) ? hidden : value]),
  );
}
