// Every view, by its name in the address.
//
// A view has `load(route, shown)` and `render(data, route)`. It may also have:
//   menu           the entry of the menu that it belongs to
//   needsId        whether its address must hold an `id`
//   holds(a, b)    whether data b must wait for the reader, since it changes what the buttons do
//   news(a, b)     how many things are new in b
//   urgent         whether its updates never wait
//   unknown        the view to show while the stack does not answer

import { cursor } from "../route.js";
import { episode } from "./episode.js";
import { episodes } from "./episodes.js";
import { failures } from "./failures.js";
import { health } from "./health.js";
import { lookup } from "./lookup.js";
import { missing } from "./obstacles.js";
import { overview } from "./overview.js";
import { occurrences, pattern } from "./pattern.js";
import { patterns } from "./patterns.js";
import { review } from "./review.js";
import { rule } from "./rule.js";
import { rules } from "./rules.js";

export const MENU = { overview, rules, review, patterns, failures, episodes, health };
const VIEWS = new Map(Object.entries({ ...MENU, rule, pattern, occurrences, episode, lookup }));

export function viewAt({ view = "overview", id }) {
  const found = VIEWS.get(view);
  return found && (id || !found.needsId) ? found : missing;
}

export const loadView = (route, shown) =>
  viewAt(route).load({ ...route, after: cursor(route) }, shown);
