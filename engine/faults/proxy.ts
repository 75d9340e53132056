import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { Agent, createServer, request as send, type Server } from "node:https";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import type { SecureContextOptions } from "node:tls";

/** A request, in the words of RBAC. */
export interface ApiRequest {
  verb: string;
  /** Such as `machines` or `nodeclaims/status`. */
  resource: string;
  name?: string;
  /** The media type of its body. */
  contentType?: string;
  body: Buffer;
}

/** One request on its way. An interceptor must end it, or pass it on with `forward`. */
export interface Exchange {
  request: ApiRequest;
  /** Sends it to the API server, and returns the status. The reply waits for `reply`. */
  forward(): Promise<number>;
  /** Hands the API server's reply to the client, sending the request first if need be. */
  reply(): Promise<void>;
  /** Answers in the API server's place. */
  refuse(code: number): void;
  /** Closes the connection, with no answer. */
  drop(): void;
}

export interface ProxyOptions {
  server: URL;
  /** The proxy's own key pair, and the CA whose clients it accepts. */
  serving: SecureContextOptions;
  /** What it uses with the API server. With no key pair here, it takes any client, whose own token then counts. */
  client: SecureContextOptions;
  intercept: (exchange: Exchange) => Promise<void>;
  /** Each piece of a watch waits for this. */
  beforeEvent: () => Promise<unknown> | undefined;
}

const verbs: Record<string, string> = { POST: "create", PUT: "update" };
const reasons: Record<number, string> = {
  401: "Unauthorized",
  409: "Conflict",
  429: "TooManyRequests",
};

export function parseRequest(method: string, path: string): Omit<ApiRequest, "body"> {
  const { pathname, searchParams } = new URL(path, "https://api");
  const [, resource = "", name, subresource] =
    /^\/(?:api|apis\/[^/]+)\/[^/]+\/(?:namespaces\/[^/]+\/)?([^/]+)(?:\/([^/]+))?(?:\/(.+))?$/.exec(
      pathname,
    ) ?? [];
  const read = /^(true|1)$/.test(searchParams.get("watch") ?? "") ? "watch" : name ? "get" : "list";
  return {
    verb: method === "GET" ? read : (verbs[method] ?? method.toLowerCase()),
    resource: subresource ? `${resource}/${subresource}` : resource,
    name,
  };
}

/** Stands between a client and an API server, on loopback. */
export class ApiProxy {
  private readonly listener: Server;
  private readonly agent: Agent;

  constructor(private readonly options: ProxyOptions) {
    this.agent = new Agent({ ...options.client, keepAlive: true, timeout: 30_000 });
    this.listener = createServer(
      { ...options.serving, requestCert: Boolean(options.client.cert) },
      (incoming, outgoing) => {
        // Either side may hang up at any time, and the other then sees just that.
        this.serve(incoming, outgoing).catch(() => outgoing.destroy());
      },
    );
    // A client that reused a connection as the proxy closed it would see a fault that no test set.
    this.listener.keepAliveTimeout = 0;
  }

  /** Returns the proxy's URL. */
  async listen(): Promise<string> {
    await once(this.listener.listen(0, "127.0.0.1"), "listening");
    return `https://127.0.0.1:${(this.listener.address() as AddressInfo).port}`;
  }

  close(): void {
    this.listener.close();
    this.listener.closeAllConnections();
    this.agent.destroy();
  }

  private async serve(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const { server, intercept, beforeEvent } = this.options;
    const { method = "GET", url: path = "/", headers } = incoming;
    const body = await buffer(incoming);
    const request = { ...parseRequest(method, path), contentType: headers["content-type"], body };
    let answer: Promise<IncomingMessage> | undefined;
    const forward = (): Promise<IncomingMessage> =>
      (answer ??= new Promise((resolve, reject) => {
        const options = {
          method,
          path,
          headers: { ...headers, host: server.host },
          agent: this.agent,
        };
        const sent = send(server, options, resolve).on("error", reject);
        outgoing.on("close", () => outgoing.writableFinished || sent.destroy());
        sent.end(body);
      }));
    await intercept({
      request,
      forward: async () => (await forward()).statusCode ?? 0,
      async reply() {
        // The client gave up while its request was held.
        if (outgoing.destroyed) return;
        const response = await forward();
        outgoing.writeHead(response.statusCode ?? 502, response.headers).flushHeaders();
        for await (const chunk of response) {
          if (request.verb === "watch") await beforeEvent();
          outgoing.write(chunk);
        }
        outgoing.end();
      },
      refuse(code) {
        const reason = reasons[code] ?? "InternalError";
        const message = "the test refused this request";
        const status = {
          apiVersion: "v1",
          kind: "Status",
          status: "Failure",
          code,
          reason,
          message,
        };
        // With a Retry-After, client-go would send it again, and the provider would never see a 429.
        outgoing.writeHead(code, { "content-type": "application/json" });
        outgoing.end(JSON.stringify(status));
      },
      drop: () => void outgoing.destroy(),
    });
  }
}
