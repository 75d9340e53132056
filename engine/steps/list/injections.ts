import { type RequestFaults, type Rule, writesTo } from "../../faults/requests.ts";
import type { Release } from "../../faults/undo.ts";
import type { FaultKind, Step } from "./schema.ts";
import type { Fixture } from "./fixture.ts";

/** A fault that is in force. One on requests has their number. */
export interface Injected {
  end: Release;
  hits?: () => number;
}

type Injection<K extends FaultKind> = (fixture: Fixture, step: Step<K>) => Promise<Release | Rule>;

function requestsOf({ context }: Fixture): Promise<RequestFaults> {
  return context.faults.provider.intercept();
}

const injections: { [K in FaultKind]: Injection<K> } = {
  pauseClusterApi: ({ context }) => context.faults.machines.pauseClusterApi(),
  pauseShape: (fixture, { shape }) => fixture.context.faults.machines.pause(fixture.shape(shape)),
  holdLaunches: (fixture, { shape }) =>
    fixture.context.faults.machines.holdLaunches(fixture.shape(shape)),
  failLaunches(fixture, { shape }) {
    fixture.failedShapes.add(shape);
    return fixture.context.faults.machines.failLaunches(fixture.shape(shape));
  },
  holdDeletions: (fixture, { shape }) =>
    fixture.context.faults.machines.holdDeletions(fixture.shape(shape)),
  blockRegistration: ({ context }) => context.faults.machines.blockRegistration(),
  async killProvider({ context: { faults } }) {
    await faults.provider.kill();
    return () => faults.provider.restart();
  },
  holdWatches: async (fixture) => (await requestsOf(fixture)).holdWatches(),
  holdWrites: async (fixture, { resource }) => (await requestsOf(fixture)).hold(writesTo(resource)),
  refuseWrites: async (fixture, { resource, code, times }) =>
    (await requestsOf(fixture)).refuse(writesTo(resource), code, times),
  loseReply: async (fixture, { resource }) =>
    (await requestsOf(fixture)).loseReply(writesTo(resource)),
  crashAfterWrite: ({ context }, { resource }) =>
    context.faults.provider.restartAfter(writesTo(resource)),
};

export async function inject<K extends FaultKind>(
  fixture: Fixture,
  step: Step<K> & { kind: K },
): Promise<Injected> {
  const fault = await injections[step.kind](fixture, step);
  if (typeof fault === "function") return { end: fault };
  return { end: () => fault.release().then(() => fault.ended()), hits: () => fault.hits.length };
}
