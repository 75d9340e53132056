import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { grant } from "../../../lib/kubernetes/rbac.ts";
import type { HollowCluster } from "../../../lib/slots/hollow-cluster.ts";
import type { KindSlot } from "../../../lib/slots/runtime.ts";
import { machineNamespace } from "../../../lib/stack/description.ts";
import { modules } from "../../../lib/toolchain/versions.ts";
import { applyManifests, secret } from "../../objects.ts";
import { tokenKubeconfig } from "../access.ts";
import type { HollowNodes } from "../runtime.ts";
import type { KindCluster } from "./cluster.ts";
import { hollowPodPolicy } from "./config.ts";
import { provideImage } from "./images.ts";
import type { Tools } from "./tools.ts";

/** Hollow kubelets as real pods: in the management cluster, or in one of the user's. */
export function hostHollowPods(
  tools: Tools,
  { programs, hollowCluster }: KindSlot,
  management: KindCluster,
  parent: pulumi.Resource,
): HollowNodes {
  const { "hollow-kubelet": executable } = programs;
  const tag = modules.kubernetes.version;
  const wrapping = { entrypoint: "/kubemark", user: 0, tag };
  const image =
    "image" in executable && hollowCluster && !hollowCluster.kindName
      ? pulumi.output(executable.image)
      : provideImage(
          tools,
          "hollow-kubelet",
          { ...wrapping, executable, owner: management, into: hollowCluster?.kindName },
          parent,
        );
  // The controller adds the Machine's version as the tag.
  const controllerArgs = [image.apply((name) => `--kubemark-image=${name.replace(`:${tag}`, "")}`)];
  if (hollowCluster) return { controllerArgs, ...elsewhere(hollowCluster, management, parent) };
  applyManifests(management, hollowPodPolicy, { parent });
  return {
    controllerArgs,
    machineSpec: {},
    pods: { kubeconfig: management.kubeconfigPath },
  };
}

/** Creates a namespace in the user's cluster, and gives the Kubemark controller access to it alone. */
function elsewhere(
  { kubeconfig, server, authority }: HollowCluster,
  management: KindCluster,
  parent: pulumi.Resource,
): Omit<HollowNodes, "controllerArgs"> {
  const provider = new k8s.Provider("hollow", { kubeconfig, deleteUnreachable: true }, { parent });
  const remote = { provider, server, authority: { certificate: authority } };
  const namespace = management.kindName.replace(/management$/, "hollow");
  const labels = { "pod-security.kubernetes.io/enforce": "privileged" };
  const made = applyManifests(
    remote,
    [{ apiVersion: "v1", kind: "Namespace", metadata: { name: namespace, labels } }],
    { parent },
  );
  const account = { namespace, name: "hollow-pods" };
  const rules = [{ apiGroups: [""], resources: ["pods", "secrets"], verbs: ["create", "delete"] }];
  const rbac = applyManifests(remote, grant(account, rules, "Role"), { parent, dependsOn: made });

  const ref = { name: "hollow-cluster", namespace: machineNamespace };
  const access = tokenKubeconfig(remote, account, { parent, dependsOn: rbac });
  applyManifests(management, [secret(ref, { kubeconfig: access, namespace })], { parent });
  return {
    machineSpec: { kubemarkHollowPodClusterSecretRef: ref },
    pods: { kubeconfig, namespace },
  };
}
