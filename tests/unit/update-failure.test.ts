import { expect, test } from "vitest";
import { firstError } from "../../cli/pulumi/events.ts";
import { classifyUpdateFailure } from "../../cli/update-failure.ts";
import { culpritOf, RigError } from "../../lib/errors.ts";

const crd = (name) => ({ kind: "CustomResourceDefinition", metadata: { name } });
const stack = {
  settings: { providerArgs: ["--nope=1"] },
  slots: { provider: { crds: [crd("nodepools.karpenter.sh")], rbac: [], shipped: [] } },
};
const faultOfUpdate = (error) => culpritOf(classifyUpdateFailure(error, stack));

test.each([
  ["nodepools.karpenter.sh", '"nodepools.karpenter.sh" is invalid: spec.scope', "provider"],
  ["nodepools.karpenter.sh", "net/http: TLS handshake timeout", "host"],
  ["nodepools.karpenter.sh", "connection refused", "rig"],
  ["nodeoverlays.karpenter.sh", '"nodeoverlays.karpenter.sh" is invalid: spec.scope', "rig"],
])("the CRD %s failing with %j is the %s's fault", (name, message, fault) => {
  const events = [
    { resourcePreEvent: { metadata: { urn: "a", new: { inputs: crd(name) } } } },
    { diagnosticEvent: { urn: "a", severity: "error", message } },
  ];

  expect(faultOfUpdate(firstError(events))).toBe(fault);
});

test.each([
  ["panic: nil map", "provider"],
  ["flag provided but not defined: -cluster-api-kubeconfig", "provider"],
  ["flag provided but not defined: -nope", "input"],
  ["Get https://127.0.0.1:6443/api: net/http: TLS handshake timeout", "host"],
])("a provider that exits with %j is the %s's fault", (lastWords, fault) => {
  const error = new RigError(`provider exited as it started: ${lastWords}`, "provider");

  expect(faultOfUpdate(error)).toBe(fault);
});
