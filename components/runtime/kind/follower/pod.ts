import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { get, type RequestOptions } from "node:https";
import { finished, PassThrough, type Readable } from "node:stream";
import {
  CoreV1Api,
  KubeConfig,
  KubernetesObjectApi,
  Log,
  type V1ContainerStatus,
} from "@kubernetes/client-node";
import { messageOf } from "../../../../lib/errors.ts";
import { containerName } from "../../../../lib/kubernetes/blueprint.ts";
import type { Followed } from "../../../../lib/kubernetes/followed.ts";

/** The follower's API requests for its pod. */
export class PodAccess {
  private readonly config = new KubeConfig();
  private name?: string;

  constructor(private readonly followed: Followed) {
    this.config.loadFromFile(followed.kubeconfig);
  }

  /** The status of the controller's container, if any, and the reason why it has not started. */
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
    if (!this.name) return;
    const output = new PassThrough();
    // Log uses pipe(), which leaves the destination open when the connection breaks.
    output.once("pipe", (body: Readable) => finished(body, () => output.end()));
    const options = { follow: true, sinceTime: since?.toISOString() };
    await new Log(this.config).log(
      this.followed.namespace,
      this.name,
      containerName,
      output,
      options,
    );
    output.pipe(process.stdout);
    await once(output, "end");
  }

  /** Calls `/readyz` through the API server's pod proxy, since the chart may have no probe. */
  async isServing(): Promise<true | string> {
    const { denied } = this.followed;
    const { statusCode, headers } = await this.getReadyz();
    // A controller with no readiness check answers 404 in text, and the API server answers it in JSON.
    const lacksCheck = statusCode === 404 && headers["content-type"]?.startsWith("text/plain");
    if (statusCode !== 200 && !lacksCheck) return `/readyz answered ${statusCode}`;
    if (!denied) return true;
    const answer = await KubernetesObjectApi.makeApiClient(this.config)
      .create(denied, undefined, "All")
      .then(() => `the API server admitted a ${denied.kind} without asking the webhook`, messageOf);
    return /admission webhook .* denied the request/.test(answer) || answer.replace(/\s+/g, " ");
  }

  private async getReadyz(): Promise<IncomingMessage> {
    const { namespace, healthPort } = this.followed;
    const options: RequestOptions = {};
    await this.config.applyToHTTPSOptions(options);
    const pods = `${this.config.getCurrentCluster()?.server}/api/v1/namespaces/${namespace}/pods`;
    const request = get(`${pods}/${this.name}:${healthPort}/proxy/readyz`, options);
    const [response] = (await once(request, "response")) as [IncomingMessage];
    return response.resume();
  }
}
