import { misbehaved, nameOf, type UserCode } from "../../engine/run/user-code.ts";
import type { Duties, Failure, Message } from "./messages.ts";

/** For a test to notice its deadline, and for any code to heed an order to stop. */
const graceTicks = 5;
/** For the process to answer while none of the user's code is due to run. */
const silenceTicks = 60;

/** What is known of the supervised process. Its clock is the ticks that it is given, one for a second. */
export class Watch {
  readonly duties: Duties = {};
  /** What the command said that it ends with. */
  status?: number;
  private failure?: Failure;
  private interruption?: string;
  private ownSignal?: { signal: string; suspects: UserCode[] };
  private readonly running = new Map<number, { code: UserCode; ticks: number }>();
  private latest?: UserCode;
  private silence = 0;
  private sinceStop = 0;
  private sinceDone = 0;

  get hasRunUserCode(): boolean {
    return this.latest !== undefined;
  }

  get isStopping(): boolean {
    return Boolean(this.interruption ?? this.failure ?? this.ownSignal);
  }

  hear(message: Message): void {
    this.silence = 0;
    if (message.type === "duties") Object.assign(this.duties, message.duties);
    if (message.type === "left") this.running.delete(message.id);
    if (message.type === "failed") this.failure ??= message.failure;
    if (message.type === "done") this.status = message.status;
    if (message.type === "signalled")
      this.ownSignal ??= { signal: message.signal, suspects: this.suspects() };
    if (message.type === "entered") {
      this.running.set(message.id, { code: message.code, ticks: 0 });
      this.latest = message.code;
    }
  }

  /** The supervisor itself got this signal. */
  interrupt(signal: string): void {
    if (!this.isStopping) this.silence = 0;
    this.interruption ??= signal;
  }

  /** Returns true if the process must be killed. `share` is how much of the tick it was let run. */
  tick(share = 1): boolean {
    if (this.status !== undefined) return (this.sinceDone += 1) > graceTicks;
    const running = [...this.running.values()];
    if (this.isStopping) {
      this.silence += 1;
      this.sinceStop += 1;
      return this.silence > graceTicks || (running.length > 0 && this.sinceStop > graceTicks);
    }
    this.silence += share;
    for (const each of running) each.ticks += share;
    // One test's synchronous work holds up all that run beside it.
    const isHung =
      running.length > 0
        ? running.every(({ code, ticks }) =>
            // A process that answers keeps a test's deadline itself, and may extend it.
            code.test
              ? ticks > code.seconds + graceTicks && this.silence > graceTicks
              : ticks > code.seconds,
          )
        : this.hasRunUserCode && this.silence > silenceTicks;
    if (isHung) this.failure = this.hang();
    return isHung;
  }

  /** What went wrong that the command may not have reported. `ending` is such as "ended by SIGABRT". */
  failureAfter(ending: string): Failure | undefined {
    const { failure, interruption, ownSignal, status } = this;
    if (failure) return failure;
    // A terminal signals both processes, and CI the supervisor. Only a scenario knows of the other.
    if (!interruption && ownSignal?.suspects.length)
      return blame(
        ownSignal.suspects,
        `sent ${ownSignal.signal} to the rig. Throw to fail a test.`,
      );
    if (status !== undefined) return undefined;
    const signal = interruption ?? ownSignal?.signal;
    if (signal) {
      const stuck = [...this.running.values()].map(({ code }) => ` ${nameOf(code)} did not stop.`);
      return { fault: "rig", message: `Interrupted by ${signal}.${stuck.join("")}` };
    }
    if (!this.hasRunUserCode) return { fault: "rig", message: `The rig's process ${ending}.` };
    return blame(
      this.suspects(),
      `was the last of your code to start, and the rig's process ${ending}. Look there and in earlier tests for a call that ends the process, or for memory that runs out.`,
    );
  }

  private suspects(): UserCode[] {
    const running = [...this.running.values()].map(({ code }) => code);
    return running.length === 0 && this.latest ? [this.latest] : running;
  }

  private hang(): Failure {
    return blame(this.suspects(), ({ test, seconds }) => {
      if (this.running.size === 0)
        return `was the last of your code to start, and the rig has been blocked for ${silenceTicks} s. Look there and in earlier tests for a timer or a callback that never returns.`;
      return test
        ? `did not end within ${seconds} s, and blocked the rig. End its loop, or raise its timeoutSeconds.`
        : `did not load within ${seconds} s. Move what waits or loops into a test.`;
    });
  }
}

function blame(suspects: UserCode[], deed: string | ((code: UserCode) => string)): Failure {
  const errors = suspects.map((code) =>
    misbehaved(code, typeof deed === "string" ? deed : deed(code)),
  );
  return { fault: "input", message: errors.map(({ message }) => message).join("\n") };
}
