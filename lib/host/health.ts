import { type Agent, get as getHttp } from "node:http";
import { get as getHttps } from "node:https";

export interface HealthCheck {
  url: string;
  authority?: string;
  /** A controller with no readiness check, as upstream's Kubemark, answers 404 once it is up. */
  mayLackCheck?: boolean;
}

/** With an agent, probes share a connection. */
export function probe(
  { url, authority: ca, mayLackCheck }: HealthCheck,
  agent: Agent | false = false,
): Promise<true | string> {
  return new Promise((resolve) => {
    const options = { ca, agent, signal: AbortSignal.timeout(5000) };
    (ca ? getHttps : getHttp)(url, options, (response) => {
      response.resume();
      const { statusCode } = response;
      const isUp = statusCode === 200 || (statusCode === 404 && Boolean(mayLackCheck));
      resolve(isUp || `${url} answered ${statusCode}`);
    }).on("error", (error) => resolve(error.message));
  });
}
