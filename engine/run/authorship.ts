// Tells what a user's test made from what controllers made meanwhile, by field managers and owners.
import { createdByTest, type Listed, type Resource } from "../cluster/objects.ts";

/** A field manager is named after its program, unless the program chooses a name. */
const knownControllers =
  /^(kube-|capi-|cluster-api|pulumi-)|karpenter|kubemark|kubelet|^(manager|clusterrole-aggregation-controller)$/;
/** Managers that a test creates with. A patch has another. */
const creators = [createdByTest, "kubectl-create", "kubectl-run", "kubectl-client-side-apply"];
/** A test's own clients, whatever they have written before. */
const clients = /^(node-fetch|kubectl.*|.*\.test)$/;

/** These come and go with machines. One that stays is the provider's leak. */
const ofMachines = /^(Node|CSINode|Lease|CertificateSigningRequest|.*Machine|MachineSet)$/;
/** Kubernetes makes these for a workload, and may leave them when that is deleted. */
const ofWorkloads = /^(Pod|PersistentVolumeClaim|ReplicaSet|ControllerRevision|Job)$/;
/** Something that runs on the stack removes these. */
const knownFinalizers =
  /^(foregroundDeletion|orphan)$|^(kubernetes\.io|batch\.kubernetes\.io|karpenter\.sh)\/|\.apiextensions\.k8s\.io$/;

/** Whoever writes a status is a controller. */
export function controllersOf(objects: Resource[]): string[] {
  const managers = objects.flatMap(({ metadata }) =>
    (metadata.managedFields ?? []).flatMap((each) =>
      each.subresource === "status" ? each.manager : [],
    ),
  );
  return [...new Set(managers)].filter((manager) => !clients.test(manager));
}

export class Authorship {
  private readonly byUid: Map<string | undefined, Listed>;

  constructor(
    objects: Listed[],
    private readonly isNew: (object: Listed) => boolean,
    private readonly controllers: string[],
  ) {
    this.byUid = new Map(objects.map((object) => [object.metadata.uid, object]));
  }

  isTests(object: Listed, dependents: Listed[] = []): boolean {
    const { kind, metadata } = object;
    if (!this.isNew(object)) return false;
    // It has no field for a manager to own, and Kubernetes makes it again while its namespace stays.
    if (kind === "ServiceAccount" && metadata.name === "default") return false;
    const managers = (metadata.managedFields ?? []).flatMap((each) =>
      each.subresource ? [] : each.manager,
    );
    // A NodeClaim is the test's request for a machine, also by way of its NodePool.
    if (kind === "NodeClaim" || managers.some((each) => creators.includes(each))) return true;
    const isOnlyClients = managers.length > 0 && !managers.some((each) => this.isController(each));
    if (ofMachines.test(kind)) return isOnlyClients && !metadata.ownerReferences?.length;

    const owner = this.byUid.get(metadata.ownerReferences?.find((each) => each.controller)?.uid);
    const isOfWorkload = ofWorkloads.test(kind) && managers.includes("kube-controller-manager");
    if (owner?.metadata.uid && !isOnlyClients && !dependents.includes(owner))
      return isOfWorkload && this.isTests(owner, [...dependents, object]);
    return (
      isOfWorkload || managers.length === 0 || managers.some((each) => !this.isController(each))
    );
  }

  /** The finalizers that no controller will ever remove. */
  ownFinalizers(object: Listed): string[] {
    const { finalizers = [], managedFields = [] } = object.metadata;
    const isTests = this.isTests(object);
    return finalizers.filter((name) => {
      const managers = managedFields.flatMap(({ manager, fieldsV1 }) => {
        const fields = fieldsV1 as { "f:metadata"?: { "f:finalizers"?: object } } | undefined;
        return `v:"${name}"` in (fields?.["f:metadata"]?.["f:finalizers"] ?? {}) ? manager : [];
      });
      if (knownFinalizers.test(name)) return false;
      if (!isTests) return this.isNew(object) && managers.some((each) => clients.test(each));
      // Kubernetes copies a template's finalizers to what it makes from it.
      const isCopied =
        ofWorkloads.test(object.kind) && managers.includes("kube-controller-manager");
      return isCopied || !managers.some((each) => this.isController(each));
    });
  }

  private isController(manager: string): boolean {
    if (clients.test(manager)) return false;
    return knownControllers.test(manager) || this.controllers.includes(manager);
  }
}
