import { badInput } from "../errors.ts";
import { type Manifest, ofKind, readManifests } from "./manifests.ts";

export interface ServiceAccount {
  namespace: string;
  name: string;
}

export interface Rule {
  apiGroups?: string[];
  resources?: string[];
  verbs: string[];
}

const rbacApi = "rbac.authorization.k8s.io";
const namespacedKinds = ["ServiceAccount", "Role", "RoleBinding"];
const clusterKinds = ["ClusterRole", "ClusterRoleBinding"];
export const rbacKinds = [...namespacedKinds, ...clusterKinds];

export function rbacIn(path: string): Manifest[] {
  return rbacOf(readManifests(path), path);
}

/** A controller's service account, roles and bindings, out of manifests that may hold more. */
export function rbacOf(all: Manifest[], origin: string): Manifest[] {
  const accounts = ofKind(all, "ServiceAccount").length;
  if (accounts !== 1) {
    throw badInput(
      `rbac: ${origin} has ${accounts} ServiceAccounts. It needs exactly one, with its roles and ` +
        "bindings, for the controller to run as.",
    );
  }
  const namespaced = ofKind(all, ...namespacedKinds).map((object) => ({
    ...object,
    metadata: { namespace: "default", ...object.metadata },
  }));
  return [...namespaced, ...ofKind(all, ...clusterKinds)];
}

export function accountOf(rbac: Manifest[]): ServiceAccount {
  const [account] = ofKind(rbac, "ServiceAccount");
  if (!account) throw new Error("RBAC without a ServiceAccount");
  return { namespace: account.metadata.namespace ?? "default", name: account.metadata.name };
}

export function rulesOf(rbac: Manifest[]): Rule[] {
  return ofKind(rbac, "ClusterRole", "Role").flatMap(({ rules }) => (rules ?? []) as Rule[]);
}

/** A service account with exactly these rules, cluster-wide or in its own namespace. */
export function grant(
  account: ServiceAccount,
  rules: Rule[],
  kind: "ClusterRole" | "Role" = "ClusterRole",
  name: string = account.name,
): Manifest[] {
  const metadata = kind === "Role" ? { ...account, name } : { name };
  return [
    { apiVersion: "v1", kind: "ServiceAccount", metadata: { ...account } },
    { apiVersion: `${rbacApi}/v1`, kind, metadata, rules },
    {
      apiVersion: `${rbacApi}/v1`,
      kind: `${kind}Binding`,
      metadata,
      roleRef: { apiGroup: rbacApi, kind, name },
      subjects: [{ kind: "ServiceAccount", ...account }],
    },
  ];
}

/** For a provider that ships no RBAC for a management cluster: its cluster-wide rules, and its Roles' for Cluster API. */
export function derivedRbac(own: Manifest[]): Manifest[] {
  const isOfClusterApi = (group: string): boolean => /(^|\.)cluster\.x-k8s\.io$/.test(group);
  const ofRoles = rulesOf(ofKind(own, "Role")).flatMap(({ apiGroups = [], ...rule }) => {
    const groups = apiGroups.includes("*")
      ? ["cluster.x-k8s.io"]
      : apiGroups.filter(isOfClusterApi);
    return groups.length > 0 ? { ...rule, apiGroups: groups } : [];
  });
  const account = { namespace: "default", name: "karpenter-machines" };
  return grant(account, [...rulesOf(ofKind(own, "ClusterRole")), ...ofRoles]);
}

/** What a provider may do in a management cluster that it does not run in. */
export function managementRbacOf(provider: {
  rbac: Manifest[];
  managementRbac?: Manifest[];
}): Manifest[] {
  return provider.managementRbac ?? derivedRbac(provider.rbac);
}
