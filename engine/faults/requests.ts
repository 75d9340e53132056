import { setTimeout as pause } from "node:timers/promises";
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

interface ActiveRule {
  match: Match;
  times: number;
  hits: ApiRequest[];
  act: (exchange: Exchange, released: Promise<void>) => Promise<void> | void;
  released: Promise<void>;
}

/** Matches each write to these resources, such as `machines`, or to their subresources. */
export function writesTo(...resources: string[]): Match {
  return ({ verb, resource }) =>
    !["get", "list", "watch"].includes(verb) && resources.includes(resource.replace(/\/.*/, ""));
}

/** What can be done to the provider's requests. Of two rules that match a request, the older acts. */
export class RequestFaults {
  private readonly rules = new Set<ActiveRule>();
  private readonly watchHolds = new Set<Promise<void>>();

  constructor(private readonly undo: UndoList) {}

  /** Keeps each request from the API server until the rule is released. */
  hold(match: Match, times = Infinity): Rule {
    return this.add(match, times, (exchange, released) => released.then(() => exchange.reply()));
  }

  delay(match: Match, seconds: number): Rule {
    return this.add(match, Infinity, (exchange) =>
      pause(seconds * 1000).then(() => exchange.reply()),
    );
  }

  refuse(match: Match, code: 409 | 429 | 500, times = 1): Rule {
    return this.add(match, times, (exchange) => exchange.refuse(code));
  }

  /** The first such request that succeeds is applied, and its connection is then cut. */
  loseReply(match: Match): Rule {
    return this.afterSuccess(match, (exchange) => exchange.drop());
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
    const [ended, release] = this.untilReleased(() => this.watchHolds.delete(ended));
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
      ({ match, hits, times }) => hits.length < times && match(request),
    );
    rule?.hits.push(request);
    await (rule ? rule.act(exchange, rule.released) : exchange.reply());
  };

  readonly beforeEvent = (): Promise<unknown> => Promise.all(this.watchHolds);

  private add(match: Match, times: number, act: ActiveRule["act"]): Rule {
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
