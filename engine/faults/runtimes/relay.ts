// Our end of go/cmd/relay.
import { spawn } from "node:child_process";
import { createServer } from "node:http2";
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { Duplex } from "node:stream";
import { RigError } from "../../../lib/errors.ts";

/** Starts the relay, and returns its port. Each connection to that reaches `port` on this machine's loopback. */
export async function startRelay(
  [file, ...args]: [string, ...string[]],
  port: number,
  until: AbortSignal,
): Promise<number> {
  const relay = spawn(file, args);
  const tunnel = Duplex.from({ readable: relay.stdout, writable: relay.stdin });
  // Either side may hang up at any time, and the other then sees just that.
  const ignore = (): void => undefined;
  const server = createServer({ maxSessionMemory: 100 }).on("stream", (stream) => {
    stream.respond();
    const socket = connect({ port, host: "127.0.0.1", noDelay: true });
    // Not `pipeline`: once the socket closes, that drops what the stream has yet to send.
    stream.pipe(socket).pipe(stream);
    socket.on("error", ignore).on("close", () => stream.end());
    stream.on("error", ignore).on("close", () => socket.destroy());
  });
  server.emit("connection", tunnel.on("error", ignore));
  // The relay ends with its standard input, also if this process is killed.
  until.addEventListener("abort", () => tunnel.destroy());
  let complaint = "";
  relay.on("error", ({ message }) => (complaint = message));
  for await (const line of createInterface({ input: relay.stderr })) {
    if (/^\d+$/.test(line)) return Number(line);
    complaint = line;
  }
  throw new RigError(`The relay to the proxy did not start: ${complaint}`);
}
