import { z } from "zod";
import { MAX_LABELS, optionalText } from "../format.ts";

/** Each event fills only some of the payload, and Gitea writes null for the rest. */
function part<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  return z.preprocess((given) => given ?? {}, z.object(shape));
}

const user = part({ login: optionalText, type: optionalText });

/** An issue, a pull request or a discussion. */
const thread = part({
  number: optionalText,
  title: optionalText,
  html_url: optionalText,
  merged: z.boolean().nullish(),
  draft: z.boolean().nullish(),
  user,
  labels: z
    .preprocess(
      (given) => (Array.isArray(given) ? given.slice(0, MAX_LABELS) : given),
      z.array(part({ name: optionalText })).nullish(),
    )
    .optional(),
});

const commit = part({ message: optionalText, url: optionalText });

/** What we show of GitHub's events, with the names that Gitea has for the same. */
export const forgeEvent = z.object({
  action: optionalText,
  sender: user,
  repository: part({ full_name: optionalText, html_url: optionalText }),
  organization: user,
  ref: optionalText,
  after: optionalText,
  forced: z.boolean().nullish(),
  compare: optionalText,
  compare_url: optionalText,
  commits: z.array(z.unknown()).nullish(),
  total_commits: z.number().nullish(),
  head_commit: commit,
  pull_request: thread,
  issue: thread,
  discussion: thread,
  assignee: user,
  requested_reviewer: user,
  requested_team: part({ name: optionalText }),
  review: part({ state: optionalText, body: optionalText, content: optionalText, html_url: optionalText }),
  comment: part({ body: optionalText, html_url: optionalText, commit_id: optionalText }),
  release: part({
    name: optionalText,
    tag_name: optionalText,
    html_url: optionalText,
    prerelease: z.boolean().nullish(),
  }),
  workflow: z.union([part({ name: optionalText }), z.string().transform((name) => ({ name }))]),
  workflow_run: part({
    name: optionalText,
    display_title: optionalText,
    head_branch: optionalText,
    conclusion: optionalText,
    html_url: optionalText,
  }),
});

export type ForgeEvent = z.output<typeof forgeEvent>;
export type Thread = z.output<typeof thread>;
