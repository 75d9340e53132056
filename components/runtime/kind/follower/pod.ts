import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { get, type RequestOptions } from "node:https";
import { pipeline } from "node:stream/promises";
import {
  CoreV1Api,
  KubeConfig,
  KubernetesObjectApi,
  type V1ContainerStatus,
} from "@kubernetes/client-node";
import { messageOf } from "../../../../lib/errors.ts";
import { containerName } from "../deployment.ts";
import type { Followed } from "./contract.ts";

/** What the follower asks of the API server about its pod. */
export class PodAccess {
  private readonly config = new KubeConfig();
  private name?: string;

  constructor(private readonly followed: Followed) {
    this.config.loadFromFile(followed.kubeconfig);
  }

  /** The controller's container, if there is one, and what holds it up. */
  async look(): Promise<{ container?: V1ContainerStatus; obstacle: string }> {
    const { namespace, selector: labelSelector } = this.followed;
    const api = this.config.makeApiClient(CoreV1Api);
    const { items } = await api.listNamespacedPod({ namespace, labelSelector });
    const pod = items.find(({ metadata }) => !metadata?.deletionTimestamp);
    this.name = pod?.metadata?.name;
    const container = pod?.status?.containerStatuses?.find(({ name }) => name === containerName);
    const unmet = pod?.status?.conditions?.find(({ status }) => status === "False");
    const obstacle = container?.state?.waiting?.reason ?? unmet?.message ?? "no pod has started";
    return { container, obstacle };
  }

  /** Prints the log until the container or the connection ends. */
  async streamLog(since: Date | undefined): Promise<void> {
    const query = new URLSearchParams({ container: containerName, follow: "true" });
    if (since) query.set("sinceTime", since.toISOString());
    await pipeline(await this.get(`/log?${query.toString()}`), process.stdout, { end: false });
  }

  /** Asks the controller itself, over the pod network, since its chart may have no probe. */
  async isServing(): Promise<true | string> {
    const { healthPort, denied } = this.followed;
    const { statusCode, headers } = (await this.get(`:${healthPort}/proxy/readyz`)).resume();
    // A controller with no readiness check answers 404 in text, and the API server answers it in JSON.
    const lacksCheck = statusCode === 404 && headers["content-type"]?.startsWith("text/plain");
    if (statusCode !== 200 && !lacksCheck) return `/readyz answered ${statusCode}`;
    if (!denied) return true;
    const answer = await KubernetesObjectApi.makeApiClient(this.config)
      .create(denied, undefined, "All")
      .then(() => `the API server admitted a ${denied.kind} without asking the webhook`, messageOf);
    return /admission webhook .* denied the request/.test(answer) || answer.replace(/\s+/g, " ");
  }

  private async get(suffix: string): Promise<IncomingMessage> {
    const options: RequestOptions = {};
    await this.config.applyToHTTPSOptions(options);
    const pods = `${this.config.getCurrentCluster()?.server}/api/v1/namespaces/${this.followed.namespace}/pods`;
    const [response] = (await once(get(`${pods}/${this.name}${suffix}`, options), "response")) as [
      IncomingMessage,
    ];
    return response;
  }
}
