import { randomUUID } from "node:crypto";
import { createdByTest } from "../../../engine/cluster/objects.ts";

const clusters = new Map();

/** The objects of one cluster, in memory. Its only controller marks each NodeClass Ready. */
class FakeCluster {
  objects = [];
  listeners = [];
  unserved = [];
  brokenWatches = [];
  /** Runs on each object that is created. A test replaces it to play another provider. */
  reconcile = (object) => {
    if (object.kind.endsWith("NodeClass"))
      object.status = { conditions: [{ type: "Ready", status: "True" }] };
  };

  find(kind, name) {
    return this.objects.find((each) => each.kind === kind && each.metadata.name === name);
  }

  put(object) {
    const earlier = this.find(object.kind, object.metadata.name);
    this.objects = [...this.objects.filter((each) => each !== earlier), object];
    this.notify(object, false);
  }

  remove(object) {
    this.objects = this.objects.filter((each) => each !== object);
    this.notify(object, true);
  }

  notify(object, isGone) {
    for (const { kind, listener, until } of this.listeners)
      if (kind === object.kind && !until.aborted) listener(object, isGone);
  }

  list(kind, selector) {
    const has = ({ metadata }) => selector.replace("!", "") in (metadata.labels ?? {});
    const matches = (object) => !selector || has(object) !== selector.startsWith("!");
    return this.objects.filter((object) => object.kind === kind && matches(object));
  }
}

export function clusterAt(kubeconfig) {
  if (!clusters.has(kubeconfig)) clusters.set(kubeconfig, new FakeCluster());
  return clusters.get(kubeconfig);
}

/** Stands in for the engine's Client. */
export class FakeClient {
  constructor(kubeconfig) {
    this.cluster = clusterAt(kubeconfig);
  }

  async ping() {}

  async version() {
    return "v1.35.99";
  }

  brokenWatches() {
    return this.cluster.brokenWatches;
  }

  async serves({ kind }) {
    return !this.cluster.unserved.includes(kind);
  }

  async create(given, { dryRun } = {}) {
    if (dryRun) return;
    const object = structuredClone(given);
    object.metadata.uid ??= randomUUID();
    object.metadata.managedFields ??= [{ manager: createdByTest }];
    this.cluster.reconcile(object);
    this.cluster.put(object);
  }

  async get({ kind }, name) {
    return this.cluster.find(kind, name);
  }

  async list({ kind }, selector) {
    return this.cluster.list(kind, selector);
  }

  async inventory() {
    return this.cluster.objects.map(({ apiVersion, kind, metadata }) =>
      structuredClone({ apiVersion, kind, metadata }),
    );
  }

  async releaseNamespace() {}

  async patch({ kind }, { metadata: { name } }, { metadata, spec }) {
    const object = this.cluster.find(kind, name);
    if (!object) return;
    const merged = {
      metadata: { ...object.metadata, ...metadata },
      spec: { ...object.spec, ...spec },
    };
    const { deletionTimestamp, finalizers } = merged.metadata;
    if (deletionTimestamp && !finalizers?.length) this.cluster.remove(object);
    else this.cluster.put({ ...object, ...merged });
  }

  async delete({ kind }, { metadata: { name } }) {
    const object = this.cluster.find(kind, name);
    if (object?.metadata.finalizers?.length) object.metadata.deletionTimestamp = new Date();
    else if (object) this.cluster.remove(object);
  }

  async watch({ kind }, _, { labels } = {}) {
    return {
      list: () => this.cluster.list(kind, labels),
      onChange: (listener, until) => this.cluster.listeners.push({ kind, listener, until }),
    };
  }
}
