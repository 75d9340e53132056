import { credentials } from "@grpc/grpc-js";
import type { provider as providerApi } from "@pulumi/pulumi";
import engineRpc from "@pulumi/pulumi/proto/engine_grpc_pb.js";
import engineProto from "@pulumi/pulumi/proto/engine_pb.js";
// Not the whole SDK, which loads the TypeScript compiler and takes a second longer.
import { main } from "@pulumi/pulumi/provider/server.js";
import { unwrapRpcSecret } from "@pulumi/pulumi/runtime/rpc.js";
import { markChildren } from "../../lib/host/orphans.ts";
import type { Handler } from "./handler.ts";
import { handlers } from "./handlers/index.ts";

type Properties = Record<string, unknown>;

const args = process.argv.slice(2);
const engineAddress = args.find((arg) => /:\d+$/.test(arg)) ?? "";
const engine = new engineRpc.EngineClient(engineAddress, credentials.createInsecure());
const cancellation = new AbortController();

// If Pulumi is killed, it does not stop its plugins, so exit when the parent is gone.
markChildren(`${process.ppid}`);
const enginePid = process.ppid;
setInterval(() => process.ppid === enginePid || process.exit(1), 200).unref();

async function handlerOf(urn: string): Promise<Handler<Properties, Properties>> {
  const type = /rig:index:(\w+)::/.exec(urn)?.[1] as keyof typeof handlers;
  return (await handlers[type]()) as unknown as Handler<Properties, Properties>;
}

/** A secret arrives wrapped, at any depth. A handler gets its value, and the state keeps it wrapped. */
function revealed(properties: Properties): Properties {
  return JSON.parse(JSON.stringify(properties), (_, value): unknown =>
    unwrapRpcSecret(value),
  ) as Properties;
}

async function create(urn: string, inputs: Properties): Promise<Properties> {
  const status = (message: string): void => {
    const request = new engineProto.LogRequest()
      .setSeverity(engineProto.LogSeverity.INFO)
      .setUrn(urn)
      .setMessage(message)
      .setEphemeral(true);
    engine.log(request, () => undefined);
  };
  const handler = await handlerOf(urn);
  const outputs = await handler.create(revealed(inputs), { signal: cancellation.signal, status });
  return { ...inputs, ...outputs };
}

async function remove(urn: string, state: Properties): Promise<void> {
  const handler = await handlerOf(urn);
  await handler.delete?.(revealed(state));
}

// With no `diff`, the engine compares the inputs itself.
const provider: providerApi.Provider & { cancel(): Promise<void> } = {
  version: "1.0.0",
  async create(urn, inputs: Properties) {
    return { id: urn.slice(urn.lastIndexOf("::") + 2), outs: await create(urn, inputs) };
  },
  async read(id, urn, state: Properties) {
    const handler = await handlerOf(urn);
    return (await handler.exists(revealed(state))) ? { id, props: state } : { id: "", props: {} };
  },
  async update(_id, urn, state: Properties, inputs: Properties) {
    await remove(urn, state);
    return { outs: await create(urn, inputs) };
  },
  async delete(_id, urn, state: Properties) {
    await remove(urn, state);
  },
  cancel() {
    cancellation.abort(new Error("Interrupted."));
    return Promise.resolve();
  },
};

await main(provider, args);
