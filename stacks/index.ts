import * as pulumi from "@pulumi/pulumi";
import { AdoptedCluster } from "../components/adopted-cluster.ts";
import { Catalogue } from "../components/catalogue.ts";
import { ClusterApi } from "../components/cluster-api.ts";
import { Description } from "../components/description.ts";
import { KarpenterCrds } from "../components/karpenter-crds.ts";
import { Karpenter } from "../components/karpenter.ts";
import { Kubemark } from "../components/kubemark.ts";
import { Overlays } from "../components/overlays.ts";
import { createRuntime } from "../components/runtime/index.ts";
import { TestStage } from "../components/test-stage.ts";
import { StackFolder } from "../lib/paths.ts";
import { hasStage } from "../lib/settings/index.ts";
import { readConfig } from "./config.ts";

export default async function stack(): Promise<Record<string, pulumi.Output<string>>> {
  const { settings, slots } = await readConfig();
  const runtime = await createRuntime(StackFolder.of(pulumi.getStack()), slots.runtime);
  // Karpenter would launch nodes for hollow pods, so these stay out of the workload cluster.
  const podCluster = runtime.cluster("management");
  const workload = runtime.cluster("workload");
  const management = settings.singleCluster ? workload : podCluster;
  const world = { runtime, management, workload };

  const clusterApi = new ClusterApi("cluster-api", { ...world, ...slots.clusterApi });
  const kubemark = new Kubemark("kubemark", {
    ...world,
    clusterApi,
    podCluster,
    slot: slots.kubemark,
  });
  const cluster = new AdoptedCluster("workload", { ...world, clusterApi });
  const catalogue = new Catalogue("catalogue", {
    management,
    cluster,
    kubemark,
    shapes: settings.shapes,
    awaitNodeLabels: slots.provider.subject.awaitNodeLabels,
    clusterClass: settings.clusterClass,
    priceAnnotation: settings.priceAnnotation,
    providerIdFormat: settings.providerIdFormat,
  });

  let karpenter: Karpenter | undefined;
  if (settings.until !== "platform") {
    const { provider: slot, coreCrds } = slots;
    const crds = new KarpenterCrds("karpenter-crds", {
      workload,
      providers: slot.crds,
      core: coreCrds,
    });
    const overlays = new Overlays("overlays", { workload, crds, overlays: settings.overlays });
    karpenter = new Karpenter(
      "karpenter",
      {
        ...world,
        catalogue,
        crds,
        slot,
        extraArgs: settings.providerArgs,
        extraEnv: slots.providerEnv,
        managementAccess: settings.managementAccess,
      },
      { dependsOn: overlays },
    );
  }

  const subject = karpenter && slots.provider.subject;
  const description = new Description("description", {
    ...world,
    kubemark,
    subject,
    settings,
    slots,
  });
  if (karpenter && hasStage(settings)) {
    new TestStage(
      "tests",
      { description, tested: slots },
      { dependsOn: [podCluster, workload, karpenter] },
    );
  }

  // Nothing here may depend on the stage: if it failed, a fresh stack would have no outputs at all.
  return {
    folder: runtime.folder,
    kubeconfig: workload.kubeconfigPath,
    managementKubeconfig: management.kubeconfigPath,
  };
}
