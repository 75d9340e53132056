import {
  ApiException,
  type Configuration,
  createConfiguration,
  HttpMethod,
  IsomorphicFetchHttpLibrary,
  type KubeConfig,
  type RequestContext,
  ResponseContext,
  ServerConfiguration,
  wrapHttpLibrary,
} from "@kubernetes/client-node";
import { RigError } from "../../lib/errors.ts";

// An API server that runs at all gives up on a request after 60 s, and says so.
const requestSeconds = 90;

class NoAnswer extends RigError {}

/** How the library's API classes reach this cluster. Every request has a deadline. */
export function transportTo(config: KubeConfig, seconds: number = requestSeconds): Configuration {
  const server = config.getCurrentCluster()?.server;
  if (!server) throw new RigError("The kubeconfig has no current cluster. Set its context.");
  // As client-go does, this sends a read again. A write may have been applied, so it is not.
  const send = (request: RequestContext): Promise<ResponseContext> =>
    sendWithin(seconds, request).catch((error: NodeJS.ErrnoException) => {
      const isLost = error instanceof NoAnswer || error.code === "ECONNRESET";
      if (isLost && request.getHttpMethod() === HttpMethod.GET) return sendWithin(seconds, request);
      throw error;
    });
  return createConfiguration({
    baseServer: new ServerConfiguration(server, {}),
    authMethods: { default: config },
    httpApi: wrapHttpLibrary({ send }),
  });
}

/** Reads the body too, as a server may stop half-way through it. */
async function sendWithin(seconds: number, request: RequestContext): Promise<ResponseContext> {
  const deadline = AbortSignal.timeout(seconds * 1000);
  request.setSignal(deadline);
  try {
    const reply = await new IsomorphicFetchHttpLibrary().send(request).toPromise();
    const bytes = await reply.body.binary();
    const body = {
      binary: () => Promise.resolve(bytes),
      text: () => Promise.resolve(bytes.toString()),
    };
    return new ResponseContext(reply.httpStatusCode, reply.headers, body);
  } catch (error) {
    if (!deadline.aborted) throw error;
    const what = `${request.getHttpMethod()} ${request.getUrl()}`;
    throw new NoAnswer(`The API server did not answer ${what} within ${seconds} s.`, "host");
  }
}

/** One request, whose body and reply do not pass through the library's models. */
export async function sendJson<T>(
  { baseServer, authMethods, httpApi }: Configuration,
  method: HttpMethod,
  path: string,
  given: Record<string, string> = {},
  content?: object,
): Promise<T> {
  const request = baseServer.makeRequestContext(path, method);
  for (const [name, value] of Object.entries(given)) request.setHeaderParam(name, value);
  if (content) request.setBody(JSON.stringify(content));
  await authMethods.default?.applySecurityAuthentication(request);
  const { httpStatusCode, headers, body } = await httpApi.send(request).toPromise();
  const text = await body.text();
  if (httpStatusCode >= 300)
    throw new ApiException(httpStatusCode, `${method} ${path}`, text, headers);
  return JSON.parse(text) as T;
}
