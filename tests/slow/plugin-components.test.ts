// The Kubernetes plugin that the rig builds runs these components on go/plugin-sdk.
import { once } from "node:events";
import { readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { create } from "tar";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { Client } from "../../engine/cluster/client.ts";
import { projectRoot } from "../../lib/paths.ts";
import { useHome } from "../live/support/home.ts";

const home = useHome();
const configMap = { apiVersion: "v1", kind: "ConfigMap" };

/** A chart repository that wants a password. Its chart makes a ConfigMap named for the release. */
async function serveChart() {
  const chart = { apiVersion: "v2", name: "greeting", version: "1.0.0" };
  const metadata = { name: "{{ .Release.Name }}" };
  home.write("greeting/Chart.yaml", stringify(chart));
  home.write(
    "greeting/templates/map.yaml",
    stringify({ ...configMap, metadata, data: { word: "hello" } }),
  );
  await create({ file: home.path("greeting.tgz"), cwd: home.path(), gzip: true }, ["greeting"]);
  const index = { apiVersion: "v1", entries: { greeting: [{ ...chart, urls: ["greeting.tgz"] }] } };
  const server = createServer(({ url, headers }, response) => {
    if (headers.authorization !== `Basic ${btoa("me:sesame")}`) response.writeHead(401).end();
    else if (url === "/index.yaml") response.end(stringify(index));
    else response.end(readFileSync(home.path("greeting.tgz")));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

const program = `
import * as k8s from "@pulumi/kubernetes";
import { secret } from "@pulumi/pulumi";

new k8s.yaml.v2.ConfigGroup("group", {
  objs: [
    { apiVersion: "v1", kind: "Namespace", metadata: { name: "team" } },
    { apiVersion: "rbac.authorization.k8s.io/v1", kind: "Role", metadata: { name: "idle", namespace: "team" } },
  ],
});

const login = { repo: process.env.REPOSITORY, username: "me", password: "sesame" };
const postRenderer = { command: "sed", args: ["s/hello/goodbye/"] };
new k8s.helm.v4.Chart("secret-field", {
  chart: "greeting",
  repositoryOpts: { ...login, password: secret(login.password) },
  postRenderer,
});
new k8s.helm.v4.Chart("secret-object", {
  chart: "greeting",
  repositoryOpts: secret(login),
  postRenderer: secret(postRenderer),
});
new k8s.helm.v4.Chart("no-options", { chart: "../greeting" });
`;

test("a user's program can have a ConfigGroup, and a Chart with a login and a post-renderer", async () => {
  const runtime = { name: "nodejs", options: { typescript: false } };
  home.write("own/Pulumi.yaml", stringify({ name: "own", runtime, main: "index.js" }));
  home.write("own/package.json", '{"type": "module"}');
  home.write("own/index.js", program);
  symlinkSync(join(projectRoot, "node_modules"), home.path("own/node_modules"));
  await home.ends(0, ["up", "--until=platform"]);

  const { exitCode, all, stdout } = await home.shell(`
    cd ${home.path("own")}; unset PULUMI_OPTION_CONFIG_FILE
    export REPOSITORY=${await serveChart()} HELM_CACHE_HOME=$PWD HELM_CONFIG_HOME=$PWD
    { pulumi stack init dev; pulumi up --yes --non-interactive; } >&2
    pulumi stack export`);

  expect(exitCode, all).toBe(0);
  expect(JSON.parse(stdout).deployment.resources.map(({ type }) => type)).toEqual(
    expect.arrayContaining([
      "kubernetes:core/v1:Namespace",
      "kubernetes:rbac.authorization.k8s.io/v1:Role",
    ]),
  );
  expect(stdout).not.toContain("sesame");
  const maps = await new Client(home.folder().kubeconfig("workload")).list(configMap);
  expect(Object.fromEntries(maps.map((map) => [map.metadata.name, map.data?.word]))).toMatchObject({
    "secret-field": "goodbye",
    "secret-object": "goodbye",
    "no-options": "hello",
  });
});
