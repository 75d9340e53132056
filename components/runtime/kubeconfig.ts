import { stringify } from "yaml";

export function renderKubeconfig(
  name: string,
  server: string,
  authority: string,
  user: Record<string, string>,
): string {
  return stringify({
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name, cluster: { server, "certificate-authority-data": btoa(authority) } }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    "current-context": name,
  });
}
