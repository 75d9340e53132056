import {
  ApiException,
  type Configuration,
  CoreV1Api,
  HttpMethod,
  type Informer,
  KubernetesObjectApi,
  type ListPromise,
  makeInformer,
  type ObjectCache,
  PatchStrategy,
  setHeaderOptions,
} from "@kubernetes/client-node";
import { CheckFailed, messageOf, RigError } from "../../lib/errors.ts";
import type { Manifest } from "../../lib/kubernetes/manifests.ts";
import { TimeoutError, waitFor } from "../../lib/wait.ts";
import { asMetadata, deletableKinds, itemsAt, type ServedKind } from "./discovery.ts";
import { ResumingKubeConfig } from "./kube-config.ts";
import { createdByTest, type Kind, type Listed, type Resource } from "./objects.ts";
import { sendJson, transportTo } from "./transport.ts";

/** Every object of one kind, kept current by a watch. */
export interface Watched<T> {
  list(): readonly T[];
  /** Calls the listener for each change until the signal fires. */
  onChange(listener: (object: T, isGone: boolean) => void, until: AbortSignal): void;
}

/** The API server will not take an object as it is written. */
export class InvalidObject extends RigError {}

const reconnectMs = 500;

export const nothingToWatch: Watched<never> = { list: () => [], onChange: () => undefined };

/** Exposes the library's API discovery, which is protected. */
class DiscoveringApi extends KubernetesObjectApi {
  async plural({ apiVersion, kind }: Kind): Promise<string | undefined> {
    return (await this.resource(apiVersion, kind).catch(ifNotFound))?.name;
  }
}

/** An admin's access to one cluster. */
export class Client {
  private readonly config = new ResumingKubeConfig();
  private readonly transport: Configuration;
  private readonly api: DiscoveringApi;
  private readonly core: CoreV1Api;
  private readonly watchErrors = new Map<string, { at: number; message: string }>();

  constructor(kubeconfig: string) {
    this.config.loadFromFile(kubeconfig);
    this.transport = transportTo(this.config);
    this.api = new DiscoveringApi(this.transport);
    this.core = new CoreV1Api(this.transport);
  }

  /** Resolves if the API server answers, and has its etcd. */
  async ping(): Promise<void> {
    await this.core.readNamespace({ name: "default" }).catch((error: unknown) => {
      // A refusal is an answer too.
      if (!(error instanceof ApiException && error.code < 500)) throw error;
    });
  }

  /** Why each kind's watch is not delivering now. One that is down fails at every reconnection. */
  brokenWatches(): { kind: string; message: string }[] {
    return [...this.watchErrors]
      .filter(([, { at }]) => Date.now() - at < 3 * reconnectMs)
      .map(([kind, { message }]) => ({ kind, message }));
  }

  /** The API server's own release. */
  async version(): Promise<string> {
    return (await sendJson<{ gitVersion: string }>(this.transport, HttpMethod.GET, "/version"))
      .gitVersion;
  }

  async serves(kind: Kind): Promise<boolean> {
    return (await this.api.plural(kind)) !== undefined;
  }

  async create(object: Resource, { dryRun = false } = {}): Promise<void> {
    const creating = this.api.create(object, undefined, dryRun ? "All" : undefined, createdByTest);
    await creating.catch((error: unknown) => {
      if (!isInvalid(error)) throw error;
      // The provider ships the CRDs of Karpenter's kinds.
      const Refusal = object.apiVersion?.startsWith("karpenter.") ? CheckFailed : InvalidObject;
      throw new Refusal(refusalOf(object, error));
    });
  }

  async get<T extends Resource>(
    { apiVersion, kind }: Kind,
    name: string,
    namespace?: string,
  ): Promise<T | undefined> {
    const object = { apiVersion, kind, metadata: { name, namespace } };
    return this.api.read<T>(object).catch(ifNotFound);
  }

  async list<T extends Resource>({ apiVersion, kind }: Kind, labelSelector?: string): Promise<T[]> {
    const none = undefined;
    const list = await onceAdmitted(() =>
      this.api.list<T>(apiVersion, kind, none, none, none, none, none, labelSelector),
    );
    return list.items;
  }

  /** Every object that can be deleted, in all namespaces, apart from events. */
  async inventory(): Promise<Listed[]> {
    const listed = async ({ path, ...kind }: ServedKind): Promise<Listed[]> => {
      const items = await onceAdmitted(() =>
        itemsAt<Resource>(this.transport, path, asMetadata),
      ).catch((error: unknown) => {
        // Its CRD has just gone, or it depends on a webhook or a server that does not run.
        if (error instanceof ApiException && [404, 500, 503].includes(error.code)) return [];
        throw error;
      });
      return items.map(({ metadata }) => ({ ...kind, metadata }));
    };
    const served = (await deletableKinds(this.transport)).filter(({ kind }) => kind !== "Event");
    return (await Promise.all(served.map(listed))).flat();
  }

  /** A namespace has a second list of finalizers, in its spec. This leaves Kubernetes' own. */
  async releaseNamespace(name: string): Promise<void> {
    const body = await this.core.readNamespace({ name }).catch(ifNotFound);
    const finalizers = body?.spec?.finalizers?.filter((each) => each === "kubernetes");
    if (finalizers?.length === body?.spec?.finalizers?.length) return;
    await this.core.replaceNamespaceFinalize({ name, body: { ...body, spec: { finalizers } } });
  }

  async patch(
    { apiVersion, kind }: Kind,
    { metadata: { name, namespace } }: Resource,
    changes: object,
  ): Promise<void> {
    const { metadata, ...rest } = changes as Partial<Resource>;
    const patch = { apiVersion, kind, metadata: { name, namespace, ...metadata }, ...rest };
    const none = undefined;
    await this.api.patch(patch, none, none, none, none, PatchStrategy.MergePatch).catch(ifNotFound);
  }

  /** For a manifest from elsewhere. The library's models rename or drop fields, such as a CRD's `default`. */
  async createAsWritten(object: Manifest): Promise<void> {
    await this.write(
      HttpMethod.POST,
      await this.pathOf(object, object.metadata.namespace),
      "application/json",
      object,
    );
  }

  async patchAsWritten(object: Manifest): Promise<void> {
    const { name, namespace } = object.metadata;
    const path = `${await this.pathOf(object, namespace)}/${name}`;
    await this.write(HttpMethod.PATCH, path, PatchStrategy.MergePatch, object);
  }

  async getAsWritten<T>(object: Manifest): Promise<T | undefined> {
    const { name, namespace } = object.metadata;
    const path = `${await this.pathOf(object, namespace)}/${name}`;
    return sendJson<T>(this.transport, HttpMethod.GET, path).catch(ifNotFound);
  }

  async patchNodeStatus(name: string, status: object): Promise<void> {
    const asMergePatch = setHeaderOptions("Content-Type", PatchStrategy.MergePatch);
    await this.core.patchNodeStatus({ name, body: { status } }, asMergePatch);
  }

  async delete({ apiVersion, kind }: Kind, { metadata }: Resource): Promise<void> {
    const [none, graceSeconds] = [undefined, 0];
    await this.api
      .delete({ apiVersion, kind, metadata }, none, none, graceSeconds)
      .catch(ifNotFound);
  }

  async watch<T extends Resource>(
    { apiVersion, kind }: Kind,
    until: AbortSignal,
    { namespace, labels }: { namespace?: string; labels?: string } = {},
  ): Promise<Watched<T>> {
    const path = await this.pathOf({ apiVersion, kind }, namespace);
    const none = undefined;
    const list: ListPromise<T> = () =>
      onceAdmitted(() =>
        this.api.list<T>(apiVersion, kind, namespace, none, none, none, none, labels),
      );
    // The informer would hide a first list that fails, and look like an empty cluster.
    const unread = [await list()];
    const next: ListPromise<T> = async () => unread.pop() ?? list();
    const informer: Informer<T> & ObjectCache<T> = makeInformer<T>(this.config, path, next, labels);
    // The library stops at the first broken connection.
    const reconnect = (): void => void (until.aborted || informer.start());
    informer.on("error", (error: unknown) => {
      this.watchErrors.set(kind, { at: Date.now(), message: messageOf(error) });
      setTimeout(reconnect, reconnectMs).unref();
    });
    until.addEventListener("abort", () => void informer.stop());
    await informer.start();
    return {
      list: () => informer.list(),
      onChange(listener, until) {
        for (const verb of ["add", "update", "delete"] as const) {
          const callback = (object: T): void => listener(object, verb === "delete");
          informer.on(verb, callback);
          until.addEventListener("abort", () => informer.off(verb, callback));
        }
      },
    };
  }

  private async pathOf({ apiVersion, kind }: Kind, namespace?: string): Promise<string> {
    const plural = await this.api.plural({ apiVersion, kind });
    if (!plural)
      throw new RigError(`The cluster does not serve ${kind} (${apiVersion}). Install its CRD.`);
    const scope = namespace ? `/namespaces/${namespace}` : "";
    return `/${apiVersion === "v1" ? "api" : "apis"}/${apiVersion}${scope}/${plural}`;
  }

  private async write(
    method: HttpMethod,
    path: string,
    type: string,
    object: Manifest,
  ): Promise<void> {
    await sendJson(this.transport, method, path, { "Content-Type": type }, object).catch(
      (error: unknown) => {
        throw isInvalid(error) ? new InvalidObject(refusalOf(object, error)) : error;
      },
    );
  }
}

function isInvalid(error: unknown): error is ApiException<string> {
  return error instanceof ApiException && [400, 422].includes(error.code);
}

function refusalOf({ kind }: Resource, { body }: ApiException<string>): string {
  return `The API server refused the ${kind}: ${(JSON.parse(body) as { message: string }).message}`;
}

/** An API server answers 429 to the first lists of a kind, while it fills its cache. */
async function onceAdmitted<T>(request: () => Promise<T>): Promise<T> {
  let answer: T | undefined;
  const isAdmitted = async (): Promise<true | string> => {
    try {
      answer = await request();
      return true;
    } catch (error) {
      if (error instanceof ApiException && error.code === 429) return String(error.body);
      throw error;
    }
  };
  await waitFor("the API server to take a request", isAdmitted, {
    seconds: 60,
    everyMs: 250,
  }).catch((error: unknown) => {
    throw error instanceof TimeoutError ? new RigError(messageOf(error), "host") : error;
  });
  return answer as T;
}

function ifNotFound(error: unknown): undefined {
  if (error instanceof ApiException && error.code === 404) return undefined;
  throw error;
}
