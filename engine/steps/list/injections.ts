import { type RequestFaults, type Rule, writesTo } from "../../faults/requests.ts";
import type { Release } from "../../faults/undo.ts";
import type { FaultKind, Step } from "./schema.ts";
import type { Setting } from "./setting.ts";

/** A fault that is in force. One on requests has their number. */
export interface Injected {
  end: Release;
  hits?: () => number;
}

type Injection<K extends FaultKind> = (setting: Setting, step: Step<K>) => Promise<Release | Rule>;

function requestsOf({ context }: Setting): Promise<RequestFaults> {
  return context.faults.provider.intercept();
}

const injections: { [K in FaultKind]: Injection<K> } = {
  pauseClusterApi: ({ context }) => context.faults.machines.pauseClusterApi(),
  pauseShape: (setting, { shape }) => setting.context.faults.machines.pause(setting.shape(shape)),
  holdLaunches: (setting, { shape }) =>
    setting.context.faults.machines.holdLaunches(setting.shape(shape)),
  failLaunches(setting, { shape }) {
    setting.failedShapes.add(shape);
    return setting.context.faults.machines.failLaunches(setting.shape(shape));
  },
  holdDeletions: (setting, { shape }) =>
    setting.context.faults.machines.holdDeletions(setting.shape(shape)),
  blockRegistration: ({ context }) => context.faults.machines.blockRegistration(),
  async killProvider({ context: { faults } }) {
    await faults.provider.kill();
    return () => faults.provider.restart();
  },
  holdWatches: async (setting) => (await requestsOf(setting)).holdWatches(),
  holdWrites: async (setting, { resource }) => (await requestsOf(setting)).hold(writesTo(resource)),
  refuseWrites: async (setting, { resource, code, times }) =>
    (await requestsOf(setting)).refuse(writesTo(resource), code, times),
  loseReply: async (setting, { resource }) =>
    (await requestsOf(setting)).loseReply(writesTo(resource)),
  crashAfterWrite: ({ context }, { resource }) =>
    context.faults.provider.restartAfter(writesTo(resource)),
};

export async function inject<K extends FaultKind>(
  setting: Setting,
  step: Step<K> & { kind: K },
): Promise<Injected> {
  const fault = await injections[step.kind](setting, step);
  if (typeof fault === "function") return { end: fault };
  return { end: () => fault.release().then(() => fault.ended()), hits: () => fault.hits.length };
}
