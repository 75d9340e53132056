// Reads and writes Kubernetes' keys through the JSON gateway of an etcd that listens on a socket.
import { once } from "node:events";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { Agent, type IncomingMessage, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { RigError } from "../errors.ts";

/** Relative to etcd's private folder, to keep other users out and fit the limit on socket paths. */
export const etcdSocket = "client.sock:0";

/** Both in base64, as the gateway has them. */
export interface KeyValue {
  key: string;
  value: string;
}

type Call = (method: "range" | "put", body: object) => Promise<unknown>;

const answerSeconds = 60;

async function withEtcd<T>(workDir: string, use: (call: Call) => Promise<T>): Promise<T> {
  // A socket's path may have about 100 characters, which the folder's own can exceed.
  const short = mkdtempSync(join(tmpdir(), "rig-"));
  const socketPath = join(short, "etcd");
  const agent = new Agent({ keepAlive: true, maxSockets: 8 });
  const call: Call = async (method, body) => {
    const signal = AbortSignal.timeout(answerSeconds * 1000);
    const asked = request({ socketPath, agent, signal, method: "POST", path: `/v3/kv/${method}` });
    const [response] = (await once(asked.end(JSON.stringify(body)), "response")) as [
      IncomingMessage,
    ];
    const answer = await text(response);
    if (response.statusCode !== 200) throw new RigError(`etcd refused a ${method}: ${answer}`);
    return JSON.parse(answer) as unknown;
  };
  try {
    symlinkSync(join(workDir, etcdSocket), socketPath);
    return await use(call);
  } finally {
    agent.destroy();
    rmSync(short, { recursive: true, force: true });
  }
}

/** Every stored object but those that expire, which are Events. */
export function readObjects(workDir: string): Promise<KeyValue[]> {
  return withEtcd(workDir, async (call) => {
    const range = { key: btoa("/registry/"), range_end: btoa("/registry0") };
    const { kvs = [] } = (await call("range", range)) as {
      kvs?: (KeyValue & { lease?: string })[];
    };
    return kvs.filter(({ lease }) => !lease).map(({ key, value }) => ({ key, value }));
  });
}

export async function writeObjects(workDir: string, objects: KeyValue[]): Promise<void> {
  await withEtcd(workDir, (call) => Promise.all(objects.map((each) => call("put", each))));
}
