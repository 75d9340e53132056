import { expect, test } from "vitest";
import { accountOf, grant, rbacIn, rulesOf } from "../../lib/kubernetes/rbac.ts";
import { refusal } from "./support/errors.ts";
import { useScratch } from "./support/scratch.ts";

const scratch = useScratch();
const object = (kind, metadata = {}, fields = {}) => ({
  apiVersion: "v1",
  kind,
  metadata: { name: "karpenter", ...metadata },
  ...fields,
});
const rbacOf = (...objects) =>
  rbacIn(
    scratch.write("install.yaml", objects.map((each) => JSON.stringify(each)).join("\n---\n")),
  );
const rbacKinds = ["ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"];
const readPods = { apiGroups: [""], resources: ["pods"], verbs: ["get"] };

test("takes only the RBAC out of an install manifest", () => {
  const rbac = rbacOf(...["Deployment", ...rbacKinds, "Secret"].map((kind) => object(kind)));
  expect(rbac.map(({ kind }) => kind)).toEqual(rbacKinds);
});

test("gives the default namespace to the kinds that need one", () => {
  const rbac = rbacOf(...rbacKinds.map((kind) => object(kind)));
  expect(Object.fromEntries(rbac.map(({ kind, metadata }) => [kind, metadata.namespace]))).toEqual({
    ServiceAccount: "default",
    Role: "default",
    RoleBinding: "default",
  });
});

test("the controller runs as the file's account, in its namespace", () => {
  const rbac = rbacOf(object("Role"), object("ServiceAccount", { name: "me", namespace: "mine" }));
  expect(accountOf(rbac)).toEqual({ name: "me", namespace: "mine" });
});

test.each([0, 2])("refuses a file with %i accounts", async (count) => {
  const accounts = Array.from({ length: count }, (_, n) =>
    object("ServiceAccount", { name: `a${n}` }),
  );
  expect(await refusal(() => rbacOf(object("Role"), ...accounts))).toContain(
    `install.yaml has ${count} ServiceAccounts. It needs exactly one`,
  );
});

test("collects the rules of both kinds of role, and allows a role with none", () => {
  const lead = { resources: ["leases"], verbs: ["update"] };
  const roles = [
    object("ClusterRole", {}, { rules: [readPods] }),
    object("ClusterRole", { name: "aggregate" }, { rules: null }),
    object("Role", {}, { rules: [lead] }),
  ];
  expect(rulesOf(roles)).toEqual([readPods, lead]);
});

test("a grant binds exactly the given rules to the given account", () => {
  const account = { namespace: "capk-system", name: "controller" };
  const rbac = grant(account, [readPods]);
  const only = (kind) => rbac.find((each) => each.kind === kind);
  expect(accountOf(rbac)).toEqual(account);
  expect(rulesOf(rbac)).toEqual([readPods]);
  expect(only("ClusterRoleBinding")).toMatchObject({
    roleRef: { kind: "ClusterRole", name: only("ClusterRole").metadata.name },
    subjects: [{ kind: "ServiceAccount", ...account }],
  });
});
