import { messageOf, RigError } from "../errors.ts";
import { run } from "./exec.ts";

export async function checkDocker(): Promise<void> {
  await run("docker", ["version"]).catch((error: unknown) => {
    throw new RigError(
      "The kind runtime needs Docker. Start it, or use --runtime process.\n" + messageOf(error),
    );
  });
}

/** In bytes. An engine in a virtual machine, as Docker Desktop's or Colima's, has less than the host. */
export async function engineMemory(): Promise<number> {
  await checkDocker();
  return Number(await run("docker", ["info", "--format={{.MemTotal}}"]));
}

/** Where the engine listens, as a context or DOCKER_HOST says. Nothing for the usual place. */
export async function contextHost(): Promise<string | undefined> {
  const format = "--format={{.Name}} {{.Endpoints.docker.Host}}";
  // `checkDocker` explains a client that is missing.
  const context = await run("docker", ["context", "inspect", format]).catch(() => "default");
  const [name, ...host] = context.split(" ");
  return name === "default" ? process.env.DOCKER_HOST : host.join(" ");
}
