import * as pulumi from "@pulumi/pulumi";
import type { Handler } from "./handler.ts";
import type { handlers } from "./handlers/index.ts";

type Type = keyof typeof handlers;
type HandlerOf<T extends Type> = Awaited<ReturnType<(typeof handlers)[T]>>;
type InputsOf<T extends Type> = Parameters<HandlerOf<T>["create"]>[0];
type StateOf<T extends Type> = HandlerOf<T> extends Handler<infer I, infer O> ? I & O : never;

type DeepInput<T> = T extends object ? { [K in keyof T]: DeepInput<T[K]> } : pulumi.Input<T>;

export type RigArgs<T extends Type> = DeepInput<InputsOf<T>>;
export type RigResource<T extends Type> = pulumi.CustomResource & {
  readonly [K in keyof StateOf<T>]-?: pulumi.Output<NonNullable<StateOf<T>[K]>>;
};

/** What each type adds to its inputs. Pulumi makes an `Output` only for a property that it is told of. */
const outputs: Partial<Record<Type, object>> = {
  Certificate: { certificate: undefined },
  Daemon: { pid: undefined, started: undefined },
  KindClaim: { instance: undefined },
  Port: { port: undefined },
};

class PluginProvider extends pulumi.ProviderResource {}
class PluginResource extends pulumi.CustomResource {}

let provider: PluginProvider | undefined;

/** Declares a resource of the rig's plugin, typed by its handler. */
export function rigResource<T extends Type>(
  type: T,
  name: string,
  args: RigArgs<T>,
  opts: pulumi.CustomResourceOptions,
): RigResource<T> {
  provider ??= new PluginProvider("rig", "rig");
  const properties = { ...outputs[type], ...args };
  return new PluginResource(`rig:index:${type}`, name, properties, {
    ...opts,
    provider,
  }) as RigResource<T>;
}
