import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import { sha256 } from "./hash.ts";
import { namesIn } from "./host/files.ts";

export const projectName = "karpenter-capi-rig";
export const projectRoot = resolve(import.meta.dirname, "..");
export const rigScript = join(projectRoot, "bin", "rig.js");
export const defaultStack = "dev";

/** State and stack folders. Each checkout has its own, so two can both have a `dev` stack. */
export function rigHome(): string {
  return resolve(process.env.RIG_HOME || join(homesRoot(), sha256(projectRoot).slice(0, 8)));
}

/** Holds the default RIG_HOME of every checkout. */
export function homesRoot(): string {
  return resolve(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), projectName);
}

/** Built programs and upstream manifests, shared by all checkouts. */
export function rigCache(): string {
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  return resolve(process.env.RIG_CACHE || join(cache, projectName));
}

/** A stack's Pulumi configuration. It lives beside the state, so the checkout can be read-only. */
export function configPath(stack: string, home: string = rigHome()): string {
  return join(home, "config", `Pulumi.${stack}.yaml`);
}

/** Everything a running stack keeps on disk. Only its owner can enter it. */
export class StackFolder {
  constructor(readonly path: string) {}

  static of(stack: string, home: string = rigHome()): StackFolder {
    return new StackFolder(join(home, "stacks", stack));
  }

  static allIn(home: string): StackFolder[] {
    return namesIn(join(home, "stacks")).map((name) => StackFolder.of(name, home));
  }

  get name(): string {
    return basename(this.path);
  }

  /** The RIG_HOME of the worker and control stacks of a test run. */
  get workers(): string {
    return join(this.path, "workers");
  }

  /** Those that exist now. */
  workerStacks(): StackFolder[] {
    return StackFolder.allIn(this.workers);
  }

  get testLock(): string {
    return join(this.path, "tests.lock");
  }

  /** Exists from an update that calls for the tests until they pass. */
  get testsDue(): string {
    return join(this.path, "tests.due");
  }

  /** Exists while a test has another provider's CRDs and RBAC installed. */
  get manifestsReplaced(): string {
    return join(this.path, "manifests.replaced");
  }

  get startFailure(): string {
    return join(this.path, "start-failure.json");
  }

  get slots(): string {
    return join(this.path, "slots.json");
  }

  /** Where the stack keeps a program of the user's. */
  copyOf({ setting, sha256, path }: Record<"setting" | "sha256" | "path", string>): string {
    return join(this.path, "programs", `${setting}-${sha256.slice(0, 16)}`, basename(path));
  }

  /** For a provider that the user starts. */
  get providerEnv(): string {
    return join(this.path, "provider.env");
  }

  get description(): string {
    return join(this.path, "stack.json");
  }

  get logs(): string {
    return join(this.path, "logs");
  }

  get processRecords(): string {
    return join(this.path, "processes");
  }

  get kindClusters(): string {
    return join(this.path, "kind");
  }

  /** Holds the cluster's configuration, its CA and its node's address. */
  kindCluster(name: string): string {
    return join(this.kindClusters, name);
  }

  log(component: string): string {
    return join(this.logs, `${component}.log`);
  }

  workDir(component: string): string {
    return join(this.path, "work", component);
  }

  auditLog(cluster: string): string {
    return join(this.workDir(`${cluster}-apiserver`), "audit.log");
  }

  /** Holds `tls.crt` and `tls.key`. */
  keyPair(name: string): string {
    return join(this.path, "pki", name);
  }

  kubeconfig(name: string): string {
    return join(this.path, `${name}.kubeconfig`);
  }
}
