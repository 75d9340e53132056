import { Agent } from "node:https";
import { createSecureContext } from "node:tls";
import { KubeConfig, type RequestContext } from "@kubernetes/client-node";

/**
 * The library makes an agent for each request, and parsing the certificates anew is a third of a
 * run's own CPU time. This keeps the agent, which also resumes its TLS session. Connections are not
 * kept: a request on one that the server is closing would fail a test.
 */
export class ResumingKubeConfig extends KubeConfig {
  private kept?: { credentials: string; agent: Agent };

  override async applySecurityAuthentication(context: RequestContext): Promise<void> {
    await super.applySecurityAuthentication(context);
    const fresh = context.getAgent();
    if (!(fresh instanceof Agent) || this.getCurrentCluster()?.proxyUrl) return;
    const { options } = fresh;
    // A credential plugin may renew the certificate.
    const credentials = fresh.getName(options);
    if (this.kept?.credentials !== credentials) {
      const agent = new Agent({ ...options, secureContext: createSecureContext(options) });
      this.kept = { credentials, agent };
    }
    context.setAgent(this.kept.agent);
  }
}
