import { badInput } from "./errors.ts";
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

/** A controller's service account, roles and bindings, out of a file that may hold more. */
export function rbacIn(path: string): Manifest[] {
  const all = readManifests(path);
  const accounts = ofKind(all, "ServiceAccount").length;
  if (accounts !== 1) {
    throw badInput(
      `rbac: ${path} has ${accounts} ServiceAccounts. It needs exactly one, with its roles and ` +
        "bindings, for the controller to run as.",
    );
  }
  const namespaced = ofKind(all, "ServiceAccount", "Role", "RoleBinding").map((object) => ({
    ...object,
    metadata: { namespace: "default", ...object.metadata },
  }));
  return [...namespaced, ...ofKind(all, "ClusterRole", "ClusterRoleBinding")];
}

export function accountOf(rbac: Manifest[]): ServiceAccount {
  const [account] = ofKind(rbac, "ServiceAccount");
  if (!account) throw new Error("RBAC without a ServiceAccount");
  return { namespace: account.metadata.namespace ?? "default", name: account.metadata.name };
}

export function rulesOf(rbac: Manifest[]): Rule[] {
  return ofKind(rbac, "ClusterRole", "Role").flatMap(({ rules }) => (rules ?? []) as Rule[]);
}

/** A service account with exactly these rules, cluster-wide. */
export function grant(account: ServiceAccount, rules: Rule[]): Manifest[] {
  const metadata = { name: account.name };
  return [
    { apiVersion: "v1", kind: "ServiceAccount", metadata: { ...account } },
    { apiVersion: `${rbacApi}/v1`, kind: "ClusterRole", metadata, rules },
    {
      apiVersion: `${rbacApi}/v1`,
      kind: "ClusterRoleBinding",
      metadata,
      roleRef: { apiGroup: rbacApi, kind: "ClusterRole", name: account.name },
      subjects: [{ kind: "ServiceAccount", ...account }],
    },
  ];
}
