import { shorten } from "../../base/text.ts";
import { type CallbackRequest, callbackRequest } from "../../callbacks/request.ts";
import { responseRequest } from "../../nudges/response.ts";
import type { Inbox } from "../format.ts";
import { parseUrl } from "../markup.ts";
import { type Action, MAX_LABEL_LENGTH } from "./actions.ts";

export interface Offer {
  offered: Action[];
  choices: Map<string, CallbackRequest>;
}

/** In ntfy the phone makes an `http` action's request. Here the bot would, so only where its token may call. */
export function offerOf(actions: Action[], inbox: Pick<Inbox, "mayCall">): Offer {
  const allowed = actions.flatMap((action) => {
    const request = requestOf(action);
    const label = shorten(action.label.trim(), MAX_LABEL_LENGTH);
    return request && inbox.mayCall(request.url) ? { action, label, request } : [];
  });
  const areDistinct =
    allowed.length < 2 || responseRequest.safeParse({ choices: allowed.map(({ label }) => label) }).success;
  return {
    offered: allowed.map(({ action }) => action),
    choices: new Map(
      allowed.map(({ label, request }, index) => [areDistinct ? label : `${label} (${index + 1})`, request]),
    ),
  };
}

function requestOf(action: Action): CallbackRequest | undefined {
  if (action.action !== "http" || !parseUrl(action.url)) return undefined;
  const { url, method, headers, body } = action;
  const given = { url, method: method || undefined, headers: headers ?? undefined, body: body ?? undefined };
  return callbackRequest.safeParse(given).data;
}
