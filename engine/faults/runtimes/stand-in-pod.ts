import { randomBytes } from "node:crypto";
import { kindClusterName, nodeContainer } from "../../../lib/host/kind-clusters.ts";
import {
  Blueprint,
  componentLabel,
  type Overrides,
  overridesAnnotation,
  revisionLabel,
} from "../../../lib/kubernetes/blueprint.ts";
import { type Manifest, ofKind } from "../../../lib/kubernetes/manifests.ts";
import { StackFolder } from "../../../lib/paths.ts";
import type { Executable } from "../../../lib/slots/executable.ts";
import { providerComponent, type StackDescription } from "../../../lib/stack/description.ts";
import { installedProvider } from "../../../lib/stack/resolved.ts";
import { standInLabel } from "../../../lib/stack/stand-ins.ts";
import { Client } from "../../cluster/client.ts";
import { kinds, type Resource } from "../../cluster/objects.ts";
import { argsFor, type Detour, type Variation, withValuesRerouted } from "./provider-runtime.ts";
import { imageIn } from "./replacement.ts";

export interface Deployment extends Manifest {
  spec: {
    replicas: number;
    template: {
      metadata: { labels: Record<string, string> };
      spec: { serviceAccountName: string; containers: [{ image: string }] };
    };
  };
}

/** A replacement's probes may be for other ports than the rig's arguments name. */
const unprobed = { livenessProbe: undefined, readinessProbe: undefined, startupProbe: undefined };

/** Creates a bare pod like those of the provider's Deployment, and what only it mounts. Returns its selector. */
export async function createStandIn(
  name: string,
  variation: Variation,
  deployment: Deployment,
  stack: StackDescription,
): Promise<string> {
  const { replacement, detours = [] } = variation;
  const folder = new StackFolder(stack.folder);
  const cluster = kindClusterName(folder, "workload");
  const workload = new Client(stack.kubeconfigs.workload);
  const { namespace = "", annotations = {} } = deployment.metadata;
  const { serviceAccountName, containers } = deployment.spec.template.spec;
  const revision = randomBytes(4).toString("hex");
  const labels = { [componentLabel]: name, [revisionLabel]: revision, [standInLabel]: "" };
  const metadata = { name: `${name}-${revision}`, namespace, labels };

  const { shipped } = replacement ?? installedProvider(folder);
  const blueprint = new Blueprint(
    providerComponent,
    { namespace, name: serviceAccountName },
    shipped,
  );
  for (const object of replacement ? ofKind(blueprint.others, "ConfigMap", "Secret") : []) {
    const own = { ...metadata, name: object.metadata.name };
    if (!(await workload.get(object, own.name, namespace)))
      await workload.createAsWritten({ ...object, metadata: own });
  }
  const image = replacement
    ? await imageIn(
        cluster,
        replacement.executable as Executable,
        blueprint.entrypoint,
        stack.settings,
      )
    : containers[0].image;
  const overrides = JSON.parse(annotations[overridesAnnotation] ?? "") as Overrides;
  const pod = blueprint.pod(image, {
    ...overrides,
    args: argsFor(variation, overrides.args, stack.settings),
    env: { ...withValuesRerouted(overrides.env, detours), ...inClusterDetour(detours) },
  });
  for (const volume of detours.length > 0 ? pod.volumes : []) {
    if (!overrides.secrets.includes(volume.name)) continue;
    const copy = { ...metadata, name: `${metadata.name}-${volume.name}` };
    await copySecret(workload, volume.name, copy, detours);
    volume.secret = { secretName: copy.name };
  }

  const [controller, ...sidecars] = pod.containers;
  const spec = {
    ...pod,
    containers: [{ ...controller, ...unprobed }, ...sidecars],
    restartPolicy: "Never",
    nodeName: nodeContainer(cluster),
  };
  await workload.createAsWritten({ ...kinds.pod, metadata, spec });
  return `${revisionLabel}=${revision}`;
}

/** A pod finds its own cluster by these variables. */
function inClusterDetour(detours: Detour[]): Record<string, string> {
  const detour = detours.find(({ cluster }) => cluster === "workload");
  if (!detour) return {};
  const { hostname, port } = new URL(detour.proxied);
  return { KUBERNETES_SERVICE_HOST: hostname, KUBERNETES_SERVICE_PORT: port };
}

async function copySecret(
  workload: Client,
  source: string,
  metadata: Manifest["metadata"],
  detours: Detour[],
): Promise<void> {
  type Secret = Resource & { data: Record<string, string> };
  const { data = {} } =
    (await workload.get<Secret>(kinds.secret, source, metadata.namespace)) ?? {};
  const files = Object.fromEntries(Object.entries(data).map(([name, text]) => [name, atob(text)]));
  await workload.createAsWritten({
    ...kinds.secret,
    metadata,
    stringData: withValuesRerouted(files, detours),
  });
}
