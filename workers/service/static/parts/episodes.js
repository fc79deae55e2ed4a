// How an episode went.

import { h } from "../dom.js";
import { count, when } from "../format.js";
import { badge, facts } from "./layout.js";

export function outcomeBadge(success) {
  if (typeof success !== "boolean") return badge("ended");
  return success ? badge("succeeded", "good") : badge("failed", "bad");
}

export function episodeFacts(each) {
  const hasEnded = each.finished || each.success !== null;
  const state = hasEnded ? outcomeBadge(each.success) : badge("open");
  return facts(
    each.outcome === "inferred" ? badge("seems to have succeeded", "good") : state,
    each.failures > 0 && h("b", count(each.failures, "failure")),
    count(each.events, "event"),
    when(each.started),
    each.agent,
    each.episode,
  );
}
