import { Agent } from "node:https";
import { createSecureContext } from "node:tls";
import { HttpMethod, KubeConfig, type RequestContext } from "@kubernetes/client-node";

/** Far below the time after which an API server or a load balancer closes an idle connection. */
const idleMs = 2000;

/**
 * The library makes an agent for each request, and parsing the certificates anew is a third of a
 * run's own CPU time. This keeps the agents, which also resume their TLS sessions. Only reads share
 * connections: a write on one that the server is closing could not be sent again.
 */
export class ResumingKubeConfig extends KubeConfig {
  private kept?: { credentials: string; reading: Agent; writing: Agent };

  override async applySecurityAuthentication(context: RequestContext): Promise<void> {
    await super.applySecurityAuthentication(context);
    const fresh = context.getAgent();
    if (!(fresh instanceof Agent) || this.getCurrentCluster()?.proxyUrl) return;
    const { options } = fresh;
    // A credential plugin may renew the certificate.
    const credentials = fresh.getName(options);
    if (this.kept?.credentials !== credentials) {
      const shared = { ...options, secureContext: createSecureContext(options) };
      const reading = new Agent({ ...shared, keepAlive: true, timeout: idleMs });
      this.kept = { credentials, reading, writing: new Agent(shared) };
    }
    const { reading, writing } = this.kept;
    context.setAgent(context.getHttpMethod() === HttpMethod.GET ? reading : writing);
  }
}
