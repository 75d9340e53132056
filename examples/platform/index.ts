import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import * as rig from "karpenter-capi-rig";

export default async function stack(): Promise<Record<string, pulumi.Output<string>>> {
  const shapes = [{ name: "small", cpu: 2, memory: "4Gi" }];
  const settings = rig.parseSettings({ until: "platform", shapes, tests: "scale" }, process.cwd());
  const slots = await rig.resolveSlots(settings);
  const folder = rig.StackFolder.of(`${pulumi.getProject()}-${pulumi.getStack()}`);

  const runtime = await rig.createRuntime(folder, slots.runtime);
  const management = runtime.cluster("management");
  const workload = runtime.cluster("workload");
  const world = { runtime, management, workload };

  const clusterApi = new rig.ClusterApi("cluster-api", { ...world, ...slots.clusterApi });
  const kubemark = new rig.Kubemark("kubemark", { ...world, clusterApi, slot: slots.kubemark });
  const cluster = new rig.AdoptedCluster("workload", { ...world, clusterApi });
  const catalogue = new rig.Catalogue("catalogue", {
    management,
    cluster,
    kubemark,
    shapes: settings.shapes,
  });

  new k8s.core.v1.Namespace(
    "team",
    { metadata: { name: "team" } },
    { provider: workload.provider, deletedWith: workload.storage },
  );

  // With no provider in the stack, `scale` only scales a MachineDeployment by hand.
  const description = new rig.Description("description", { ...world, kubemark, settings, slots });
  new rig.TestStage(
    "tests",
    { description, tested: slots },
    { dependsOn: [management, workload, catalogue] },
  );
  return { kubeconfig: workload.kubeconfigPath, managementKubeconfig: management.kubeconfigPath };
}
