import { setTimeout as pause } from "node:timers/promises";
import { badInput, messageOf } from "../../lib/errors.ts";
import type { FaultFacts } from "../record/writes.ts";
import type { ApiRequest, Exchange } from "./proxy.ts";
import type { Release, UndoList } from "./undo.ts";

export type Match = (request: ApiRequest) => boolean;

/** A fault on some of the provider's requests. */
export interface Rule {
  /** The requests that it has acted on. */
  readonly hits: readonly ApiRequest[];
  release: Release;
  /** Waits for what it has begun to do, such as a restart, and throws if that failed. */
  ended(): Promise<void>;
}

type Act = (exchange: Exchange, released: Promise<void>) => Promise<void> | void;

interface ActiveRule {
  match: Match;
  times: number;
  hits: ApiRequest[];
  act: Act;
  released: Promise<void>;
}

/** Matches each write to these resources, such as `machines`, or to their subresources. */
export function writesTo(...resources: string[]): Match {
  return ({ verb, resource }) =>
    !["get", "list", "watch"].includes(verb) && resources.includes(resource.replace(/\/.*/, ""));
}

function describe({ verb, resource, name }: ApiRequest): string {
  return [verb, resource, name].filter(Boolean).join(" ");
}

/** What can be done to the provider's requests. Of two rules that match a request, the older acts. */
export class RequestFaults {
  private readonly rules = new Set<ActiveRule>();
  private readonly watchHolds = new Set<Promise<void>>();

  constructor(
    private readonly undo: UndoList,
    private readonly note: (what: string, facts?: FaultFacts) => void,
    private readonly abort: (error: unknown) => void,
  ) {}

  /** Keeps each request from the API server until the rule is released. */
  hold(match: Match, times = Infinity): Rule {
    const act: Act = (exchange, released) => released.then(() => exchange.reply());
    return this.add(match, times, this.noting("held its", act));
  }

  delay(match: Match, seconds: number): Rule {
    const act: Act = (exchange) => pause(seconds * 1000).then(() => exchange.reply());
    return this.add(match, Infinity, this.noting(`delayed by ${seconds} s its`, act));
  }

  refuse(match: Match, code: 401 | 409 | 429 | 500, times = 1): Rule {
    const act: Act = (exchange) => exchange.refuse(code);
    return this.add(match, times, this.noting(`answered ${code} to its`, act, { answered: code }));
  }

  /** The first such request that succeeds is applied, and its connection is then cut. */
  loseReply(match: Match): Rule {
    return this.afterSuccess(match, (exchange) => {
      this.note(`lost the reply to its ${describe(exchange.request)}`, { replyLost: true });
      exchange.drop();
    });
  }

  /** Runs `act` once, when the API server has taken such a request and before the provider hears of it. */
  afterSuccess(match: Match, act: (exchange: Exchange) => Promise<void> | void): Rule {
    const hits: ApiRequest[] = [];
    let acting: Promise<void> | void;
    const { release } = this.add(match, Infinity, async (exchange) => {
      if ((await exchange.forward()) >= 300 || hits.length > 0) return exchange.reply();
      hits.push(exchange.request);
      void release();
      await (acting = act(exchange));
    });
    const ended = async (): Promise<void> => acting;
    this.undo.add(ended);
    return { hits, release, ended };
  }

  /** Changes nothing. Its hits are the requests that succeeded. */
  observe(match: Match): Rule {
    const hits: ApiRequest[] = [];
    const rule = this.add(match, Infinity, async (exchange) => {
      if ((await exchange.forward()) < 300) hits.push(exchange.request);
      await exchange.reply();
    });
    return { ...rule, hits };
  }

  /** The provider's watches deliver nothing until this is released, so its caches go stale. */
  holdWatches(): Release {
    const [ended, release] = this.untilReleased(() => {
      this.watchHolds.delete(ended);
      this.note("released its watches");
    });
    this.note("held its watches");
    this.watchHolds.add(ended);
    return release;
  }

  /** Holds the watches back from just before the first such request, so the provider does not see its own write. */
  staleAcross(match: Match, seconds: number): Rule {
    let stale: Promise<void> | undefined;
    const rule = this.add(match, 1, (exchange) => {
      stale = pause(seconds * 1000).then(this.holdWatches());
      return exchange.reply();
    });
    return { ...rule, ended: async () => stale };
  }

  readonly intercept = async (exchange: Exchange): Promise<void> => {
    const { request } = exchange;
    const rule = [...this.rules].find(
      ({ match, hits, times }) => hits.length < times && this.matches(match, request),
    );
    rule?.hits.push(request);
    await (rule ? rule.act(exchange, rule.released) : exchange.reply());
  };

  readonly beforeEvent = (): Promise<unknown> => Promise.all(this.watchHolds);

  /** An error here would reach the provider as a cut connection, and look like its failure. */
  private matches(match: Match, request: ApiRequest): boolean {
    try {
      return match(request);
    } catch (error) {
      this.abort(
        badInput(
          `A match threw on the request "${describe(request)}". Fix it: ${messageOf(error)}`,
        ),
      );
      return false;
    }
  }

  /** Notes only the first request, as more would crowd the writes out of a history. */
  private noting(what: string, act: Act, facts?: FaultFacts): Act {
    let isNoted = false;
    return (exchange, released) => {
      if (!isNoted) this.note(`${what} ${describe(exchange.request)}`, facts);
      isNoted = true;
      return act(exchange, released);
    };
  }

  private add(match: Match, times: number, act: Act): Rule {
    const [released, release] = this.untilReleased(() => this.rules.delete(rule));
    const rule: ActiveRule = { match, times, act, released, hits: [] };
    this.rules.add(rule);
    return { hits: rule.hits, release, ended: () => Promise.resolve() };
  }

  private untilReleased(forget: () => void): [Promise<void>, Release] {
    let end: () => void;
    const ended = new Promise<void>((resolve) => (end = resolve));
    return [ended, this.undo.add(() => (forget(), end()))];
  }
}
