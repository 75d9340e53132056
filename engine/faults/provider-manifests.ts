import { existsSync, rmSync } from "node:fs";
import { CheckFailed } from "../../lib/errors.ts";
import { writePrivate } from "../../lib/host/files.ts";
import { type Manifest, withoutDescriptions } from "../../lib/kubernetes/manifests.ts";
import { accountOf, grant, managementRbacOf, rulesOf } from "../../lib/kubernetes/rbac.ts";
import { StackFolder } from "../../lib/paths.ts";
import type { ProviderSlot } from "../../lib/slots/provider.ts";
import type { StackDescription } from "../../lib/stack/description.ts";
import { installedProvider } from "../../lib/stack/resolved.ts";
import { Client, InvalidObject } from "../cluster/client.ts";
import { causedBy } from "../record/causes.ts";

interface Crd extends Manifest {
  spec: { versions: { name: string }[] };
  status?: { storedVersions?: string[] };
}

const roleName = "rig-replacement";

/** Puts another provider's CRDs and permissions in a stack, and the stack's own back. */
export class ProviderManifests {
  private readonly folder: StackFolder;

  constructor(private readonly stack: StackDescription) {
    this.folder = new StackFolder(stack.folder);
  }

  /** The other provider runs as the stack's own service accounts, which get its rules on top of theirs. */
  async replaceWith(other: ProviderSlot): Promise<void> {
    writePrivate(this.folder.manifestsReplaced, "");
    await this.updateCrds(other, "keep");
    await this.revoke();
    for (const [client, objects] of this.grants(other))
      for (const object of objects) await client.createAsWritten(object);
  }

  /** Updates the CRDs as a user would, so an API server's refusal is a failed check. */
  async upgradeCrds(): Promise<void> {
    await this.updateCrds(installedProvider(this.folder), "drop").catch((error: unknown) => {
      throw error instanceof InvalidObject
        ? causedBy("crd-refused", new CheckFailed(error.message))
        : error;
    });
  }

  /** For when the other provider has stopped. The test that installed it may have been killed. */
  async restore(): Promise<void> {
    if (!existsSync(this.folder.manifestsReplaced)) return;
    await this.updateCrds(installedProvider(this.folder), "keep");
    await this.revoke();
    rmSync(this.folder.manifestsReplaced);
  }

  /** An API server refuses to lose a version in which it has stored objects. To `keep` one leaves it unserved. */
  private async updateCrds({ crds }: ProviderSlot, storedVersions: "keep" | "drop"): Promise<void> {
    const workload = new Client(this.stack.kubeconfigs.workload);
    for (const { apiVersion, kind, metadata, spec: given } of crds) {
      const spec = withoutDescriptions(given) as Crd["spec"];
      const crd = { apiVersion, kind, metadata: { name: metadata.name }, spec };
      const live = await workload.getAsWritten<Crd>(crd);
      const lost = (live?.spec.versions ?? []).filter(
        ({ name }) =>
          live?.status?.storedVersions?.includes(name) &&
          !spec.versions.some((each) => each.name === name),
      );
      if (storedVersions === "keep")
        spec.versions.push(
          ...lost.map((version) => ({ ...version, served: false, storage: false })),
        );
      await (live ? workload.patchAsWritten(crd) : workload.createAsWritten(crd));
    }
  }

  private async revoke(): Promise<void> {
    for (const [client, objects] of this.grants(installedProvider(this.folder)))
      for (const object of objects) await client.delete(object, object);
  }

  private grants(other: ProviderSlot): [Client, Manifest[]][] {
    const { kubeconfigs, settings } = this.stack;
    const own = installedProvider(this.folder);
    const clusters: [string | undefined, (slot: ProviderSlot) => Manifest[]][] = [
      [kubeconfigs.workload, ({ rbac }) => rbac],
      [settings.singleCluster ? undefined : kubeconfigs.management, managementRbacOf],
    ];
    return clusters.flatMap(([kubeconfig, rbacOf]) => {
      const [, ...role] = grant(
        accountOf(rbacOf(own)),
        rulesOf(rbacOf(other)),
        "ClusterRole",
        roleName,
      );
      return kubeconfig ? [[new Client(kubeconfig), role]] : [];
    });
  }
}
