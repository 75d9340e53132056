import { RigError } from "../../lib/errors.ts";
import { variable } from "./runner.ts";

interface Comment {
  id: number;
  body: string;
  user: { type: string } | null;
}

const marker = "<!-- karpenter-capi-rig preview -->";
const pageSize = 100;

async function issues(method: string, path: string, body?: object): Promise<unknown> {
  const url = `${variable("GITHUB_API_URL")}/repos/${variable("GITHUB_REPOSITORY")}/issues/${path}`;
  const response = await fetch(url, {
    method,
    headers: { authorization: `Bearer ${variable("GITHUB_TOKEN")}` },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(60_000),
  });
  if (response.ok) return response.json();
  throw new RigError(
    `${method} ${url} answered ${response.status}. The job needs \`pull-requests: write\`.`,
  );
}

async function ownComment(pullRequest: string): Promise<Comment | undefined> {
  for (let page = 1; ; page++) {
    const path = `${pullRequest}/comments?per_page=${pageSize}&page=${page}`;
    const comments = (await issues("GET", path)) as Comment[];
    const own = comments.find(({ user, body }) => user?.type === "Bot" && body.startsWith(marker));
    if (own || comments.length < pageSize) return own;
  }
}

/** Posts the one comment that the rig keeps on a pull request, or updates it in place. */
export async function upsertComment(pullRequest: string, markdown: string): Promise<void> {
  const body = `${marker}\n${markdown}`;
  const own = await ownComment(pullRequest);
  await (own
    ? issues("PATCH", `comments/${own.id}`, { body })
    : issues("POST", `${pullRequest}/comments`, { body }));
}
