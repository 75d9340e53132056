import type { ProviderSlot } from "../../lib/slots/provider.ts";
import type { StackConnection } from "../cluster/connection.ts";
import type { Faults } from "../faults/faults.ts";
import type { Activity } from "../observe/activity.ts";
import type { Evidence } from "../observe/evidence.ts";
import type { Invariants } from "../observe/invariants.ts";
import type { Observations } from "../record/record.ts";
import type { ScaleResult } from "../record/scale.ts";
import type { RecordedWrite } from "../record/writes.ts";
import type { SuiteDefaults } from "./defaults.ts";

/** What every test of a run is given. */
export interface TestInputs {
  /** Core's compiled suite, and the specs to take from it. */
  core?: { suite: string; specs: string[] };
  defaults: SuiteDefaults;
  seed: number;
  /** The earlier provider, for the scenario `upgrade`. */
  upgradeFrom?: ProviderSlot;
}

/** All that a test has to work with. */
export interface TestContext extends StackConnection {
  selection: TestInputs;
  /** From 1. */
  round: number;
  invariants: Invariants;
  activity: Activity;
  evidence: Evidence;
  faults: Faults;
  /** The test's history so far. */
  writes: () => RecordedWrite[];
  /** What the test adds to its own result. */
  observations: Pick<Observations, "seed" | "vacuous"> & { scale?: ScaleResult };
  /** Fires when the run is interrupted, or when something happens that the test cannot survive. */
  signal: AbortSignal;
  skip: (reason: string) => never;
  /** Skips the test, as it has seen that the provider lacks its feature. The reason says how. */
  unsupported: (reason: string) => never;
  /** Says that the rest of this test only waits, so the specs that follow it may start. */
  shareHost: () => void;
}
