import type { Settings } from "../../../lib/settings/index.ts";
import type { ProviderSlot } from "../../../lib/slots/provider.ts";
import type { ProxyOptions } from "../proxy.ts";

export type ClusterName = "workload" | "management";

/** Another address for an API server, as the provider reaches each. */
export interface Detour {
  cluster: ClusterName;
  direct: string;
  proxied: string;
}

/** How a test wants the provider to run, where that is not as the stack declares. */
export interface Variation {
  /** Another provider, in its place. */
  replacement?: ProviderSlot;
  /** These follow its own. */
  args?: string[];
  detours?: Detour[];
}

/** What each runtime can do with the provider. `name` is that of a replica's daemon. */
export interface ProviderRuntime {
  /** Starts a replica, and waits until it is ready. */
  start(name: string, variation: Variation, signal?: AbortSignal): Promise<void>;
  /** Ends it with SIGKILL. */
  kill(name: string): Promise<void>;
  /** Sends it SIGTERM first. */
  stop(name: string): Promise<void>;
  /** Starts the provider as the stack declares it. */
  startOwn(signal?: AbortSignal): Promise<void>;
  /** The namespace of its service account. */
  namespace(): string;
  /** What a proxy needs to stand in for this cluster's API server. */
  apiServer(cluster: ClusterName): Promise<Pick<ProxyOptions, "server" | "serving" | "client">>;
  /** Lets the provider reach a proxy that listens on loopback, until the signal fires. */
  detourTo(proxy: URL, cluster: ClusterName, until: AbortSignal): Promise<Detour>;
}

/** A replica's arguments, from the stack's own, which end with the user's. Those are not for the reference provider. */
export function argsFor(
  { replacement, args = [], detours = [] }: Variation,
  own: string[],
  { providerArgs }: Settings,
): string[] {
  const kept = own.slice(0, own.length - (replacement?.subject.selfTest ? providerArgs.length : 0));
  return [...kept.map((arg) => rerouted(arg, detours)), ...args];
}

export function rerouted(text: string, detours: Detour[]): string {
  return detours.reduce((result, { direct, proxied }) => result.replaceAll(direct, proxied), text);
}

export function withValuesRerouted(
  values: Record<string, string>,
  detours: Detour[],
): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [name, rerouted(value, detours)]),
  );
}
