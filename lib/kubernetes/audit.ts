/** The kinds whose writes make up a test's history, by their resource names. None holds a credential. */
export const recordedKinds = {
  nodeclaims: "NodeClaim",
  nodes: "Node",
  machines: "Machine",
  machinesets: "MachineSet",
  machinedeployments: "MachineDeployment",
} as const;

const groups = {
  "": ["nodes"],
  "karpenter.sh": ["nodeclaims"],
  "cluster.x-k8s.io": ["machines", "machinesets", "machinedeployments"],
};

/** Has an API server log each write to those kinds, with its reply, and nothing else. */
export const auditPolicy = {
  apiVersion: "audit.k8s.io/v1",
  kind: "Policy",
  omitStages: ["RequestReceived"],
  omitManagedFields: true,
  rules: [
    {
      level: "RequestResponse",
      verbs: ["create", "update", "patch", "delete"],
      resources: Object.entries(groups).map(([group, names]) => ({
        group,
        resources: names.flatMap((name) => [name, `${name}/status`, `${name}/scale`]),
      })),
    },
  ],
};

/** The API server's flags, by name. */
export function auditSettings<Text>(policy: Text, log: string): Record<string, Text | string> {
  return {
    "audit-policy-file": policy,
    "audit-log-path": log,
    // In MiB. Each test empties the log, which the API server's count of bytes does not notice.
    "audit-log-maxsize": "1000000",
  };
}
