import { CheckFailed } from "../../lib/errors.ts";

interface CauseFacts {
  /** How it came about. */
  sentence: string;
  /** It depends on timing, so any test may meet it by chance. */
  isRace?: true;
  /** The built-in test that forces that timing. */
  provokedBy?: string;
}

const slowDeletion = "races: a slow deletion removes one Machine, however often it is repeated";

const table = {
  // A live Machine is lost.
  "scaled-down-twice": {
    sentence:
      "The provider lowered replicas a second time for a Machine that it had marked for deletion.",
    isRace: true,
    provokedBy: slowDeletion,
  },
  "scaled-down-too-far": {
    sentence:
      "The provider lowered replicas, in one write, by more than the Machines that it had marked.",
    isRace: true,
  },
  "scaled-down-unmarked": {
    sentence:
      "The provider lowered replicas with no Machine marked for deletion, so Cluster API chose one.",
  },
  "scaled-down-for-deleted-machine": {
    sentence: "The provider lowered replicas for a Machine that was already being deleted.",
  },
  "mark-removed": {
    sentence:
      "The provider lowered replicas for a Machine, and then took its deletion mark off again.",
  },
  "mark-removed-after-conflict": {
    sentence:
      "A second scale-down for one Machine met a conflict, and the provider took the first one's mark off.",
    isRace: true,
  },
  "unmarked-after-lost-reply": {
    sentence:
      "The reply to a scale-down was lost, and the provider took the mark off as if it had failed.",
    isRace: true,
  },
  "mark-passed-over": {
    sentence:
      "The provider marked one Machine and lowered replicas, and Cluster API deleted another.",
    isRace: true,
  },
  "claimed-surge-machine": {
    sentence:
      "The provider took a rollout's extra Machine and added no replica for it, so Cluster API removed a Machine in use.",
    isRace: true,
  },
  "marked-live-machine": {
    sentence: "The provider marked a Machine for deletion whose NodeClaim lived.",
  },
  "deleted-live-machine": { sentence: "The provider deleted a Machine whose NodeClaim lived." },
  "claimed-marked-machine": {
    sentence: "The provider gave a NodeClaim a Machine that was already marked for deletion.",
    isRace: true,
  },

  // A Machine is shared.
  "claimed-twice": {
    sentence: "Two launches overlapped, and the provider gave both the same Machine.",
    isRace: true,
    provokedBy: "races: two NodeClaims whose launches overlap get a Machine each",
  },
  "claimed-taken-machine": {
    sentence: "The provider gave a new NodeClaim a Machine that another had had since before.",
  },
  "claimed-disowned-machine": {
    sentence:
      "The provider took its label off a Machine that a NodeClaim had, and then gave it to another.",
  },
  "disowned-after-lost-reply": {
    sentence:
      "The reply to a write was lost, so the provider took its label off a NodeClaim's Machine, and then gave it to another.",
    isRace: true,
  },

  // A Machine leaks.
  "never-released": {
    sentence: "The provider let a NodeClaim go, and neither marked nor deleted its Machine.",
  },
  "marked-not-scaled-down": {
    sentence: "The provider marked a Machine for deletion, and did not lower replicas for it.",
  },
  "leaked-after-conflict": {
    sentence:
      "The provider's write to a new Machine met a conflict, and it did not come back to that Machine.",
    isRace: true,
  },
  "leaked-after-own-conflict": {
    sentence:
      "The provider labelled a Machine as taken, and gave it up when its own next write to it met a conflict.",
    isRace: true,
  },
  "leaked-in-recovery": {
    sentence:
      "The provider labelled a Machine as taken, a request of that launch failed, and it gave the Machine up when its next write was refused.",
    isRace: true,
  },
  "leaked-after-crash": {
    sentence:
      "The provider was killed after it had written to a new Machine, and did not come back to it.",
  },
  "launch-abandoned": {
    sentence: "A NodeClaim was deleted before it had a provider ID, and its Machine stayed.",
    isRace: true,
    provokedBy: "races: a NodeClaim that is deleted during its launch leaves no Machine",
  },
  "launch-given-up": {
    sentence:
      "The provider asked for a Machine and then gave the launch up, and the Machine stayed.",
    isRace: true,
  },
  "scaled-up-twice": {
    sentence: "The provider asked for more Machines than there were NodeClaims.",
    isRace: true,
    provokedBy: "races: a slow launch asks for one Machine, however often it is retried",
  },
  "replacement-unclaimed": {
    sentence:
      "Cluster API replaced a Machine, and the provider neither claimed nor removed the new one.",
  },

  // The provider writes to what it must leave alone.
  "scaled-non-member": {
    sentence: "The provider scaled a MachineDeployment that is not a member.",
  },
  "scaled-other-cluster": {
    sentence: "The provider scaled a member that belongs to somebody else's Cluster.",
  },
  "took-neighbours-machine": {
    sentence: "The provider wrote to a Machine of a MachineDeployment that is not its own.",
  },
  "edited-neighbour": {
    sentence: "The provider changed a MachineDeployment or a MachineSet that is not its own.",
  },
  "scaled-paused": { sentence: "The provider asked a paused MachineDeployment for a Machine." },
  "metadata-dropped": { sentence: "The provider removed another writer's label or annotation." },
  "wrote-at-rest": { sentence: "The provider wrote to Cluster API's objects with nothing to do." },

  // A shape passes its bounds.
  "maximum-passed-in-burst": {
    sentence:
      "A launch began below the maximum, and did not count the replicas that were added meanwhile.",
    isRace: true,
    provokedBy: "races: a burst of NodeClaims stays within a shape's maximum",
  },
  "maximum-ignored": {
    sentence: "The provider raised replicas for a launch that began at the maximum.",
  },
  "minimum-ignored": { sentence: "The provider lowered replicas below the minimum." },
  "mark-left": {
    sentence: "The provider left its deletion mark on a Machine that it did not remove.",
  },

  // A NodeClaim gets the wrong machine.
  "requirement-unmet": {
    sentence: "The provider launched a shape that the NodeClaim's requirements exclude.",
  },
  "request-unmet": {
    sentence: "The provider launched a shape that is too small for the NodeClaim's requests.",
  },
  "label-misreported": {
    sentence: "The provider reported a label that the machine does not have.",
  },
  "capacity-misreported": { sentence: "The provider reported more capacity than the machine has." },
  "capacity-unreported": {
    sentence: "The provider did not tell Karpenter what the machine that it launched can hold.",
  },
  "wrong-shape": { sentence: "The provider launched a shape that one of its inputs rules out." },
  "taint-ignored": {
    sentence: "The provider launched a shape whose taint the pod does not tolerate.",
  },
  "dearer-shape-launched": {
    sentence: "The provider launched a shape although a cheaper one fits.",
  },
  "cheaper-shape-unseen": {
    sentence: "The provider's prices do not show Karpenter that a shape is cheaper.",
  },
  "spot-not-offered": { sentence: "The provider offers no spot capacity." },

  // Karpenter is misled about which Machines exist.
  "live-machine-not-found": {
    sentence: "Core skipped a Node's drain, as it does when Get does not find the Machine.",
  },
  "live-machine-unlisted": {
    sentence: "Core collected a live NodeClaim, as it does when List leaves its Machine out.",
  },
  "gone-machine-listed": {
    sentence:
      "Core kept the NodeClaim of a gone Machine, as it does when List fails or still has it.",
  },

  // Nothing happens.
  "nodeclass-not-ready": { sentence: "The provider did not mark a NodeClass Ready." },
  "nothing-offered": { sentence: "A pod waited, and the provider offered no shape for it." },
  "launch-never-began": { sentence: "A NodeClaim waited, and the provider asked for no Machine." },
  "launch-refused": { sentence: "The provider deleted NodeClaims, and launched none." },
  "launch-never-finished": {
    sentence: "The provider asked for a Machine, and gave the NodeClaim no provider ID.",
  },
  "unknown-provider-id": {
    sentence: "The provider gave a NodeClaim a provider ID that no Machine has.",
  },
  "deletion-never-began": {
    sentence: "A NodeClaim was deleted, and the provider neither marked nor deleted its Machine.",
  },
  "finalizer-kept": {
    sentence: "A NodeClaim's Machine is gone, and the NodeClaim keeps its finalizer.",
  },
  "machine-finalizer-kept": {
    sentence:
      "Cluster API has finished deleting a Machine, and the provider keeps its own finalizer on it.",
  },

  // The provider does not fit what is around it.
  "api-version-not-served": {
    sentence: "The provider asks for a version of Cluster API's objects that is not served.",
  },
  "crd-refused": {
    sentence: "The API server refuses the provider's CRD as an update of the earlier one.",
  },
  "live-node-drifted": {
    sentence: "The provider reported a node as drifted, although nothing about it had changed.",
  },
  "live-node-replaced": {
    sentence: "A NodeClaim was deleted, or its pod evicted, and no test had asked for that.",
  },

  // A controller crashes.
  exited: { sentence: "The process ended." },
  "data-race": { sentence: "Go's race detector reported a data race." },

  unknown: { sentence: "The writes fit no cause that the rig knows." },
} satisfies Record<string, CauseFacts>;

/** A short code for how a failure or a violation came about. */
export type Cause = keyof typeof table | `panic-in-${string}`;

export const causeNames = Object.keys(table);
const panicPrefix = "panic-in-";

export function isCause(text: string): text is Cause {
  return causeNames.includes(text) || text.startsWith(panicPrefix);
}

export function factsOfCause(cause: Cause): CauseFacts {
  if (!cause.startsWith(panicPrefix)) return table[cause as keyof typeof table];
  return { sentence: `A controller panicked in ${cause.slice(panicPrefix.length)}.` };
}

/** Notes on a failed check the cause that it has itself established. */
export function causedBy<T extends Error>(cause: Cause, failure: T): T {
  return Object.assign(failure, { establishedCause: cause });
}

/** For a `catch`: gives a failed check this cause, unless it has one. */
export function putDownTo(cause: Cause): (error: unknown) => never {
  return (error) => {
    throw error instanceof CheckFailed && !establishedCauseOf(error)
      ? causedBy(cause, error)
      : error;
  };
}

export function establishedCauseOf(error: unknown): Cause | undefined {
  return (error as { establishedCause?: Cause } | undefined)?.establishedCause;
}
