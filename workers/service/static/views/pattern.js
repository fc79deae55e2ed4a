import { notWritten } from "../actions/change.js";
import { patternActions, splitButton } from "../actions/patterns.js";
import { call } from "../api.js";
import { h } from "../dom.js";
import { capital, count, prose, seen, when } from "../format.js";
import { evidence, forAndAgainst } from "../parts/evidence.js";
import { occurrenceRow, TYPES, wording } from "../parts/failures.js";
import { pager } from "../parts/filters.js";
import { card, facts, heading, link, list, notice } from "../parts/layout.js";
import { pips, stateBadge } from "../parts/patterns.js";

export const pattern = {
  menu: "patterns",
  needsId: true,
  async load({ id }) {
    const [found, latest] = await Promise.all([
      call("patterns.show", { id }),
      call("patterns.occurrences", { id }),
    ]);
    return { ...found, latest };
  },
  news: (old, fresh) => fresh.occurrences - old.occurrences,
  render: (found) => [
    h(
      "div.heading",
      h("h1.wording", wording(found)),
      facts(
        found.nearing ? pips(found) : stateBadge(found),
        TYPES[found.type],
        seen(found.count),
        ["first seen ", when(found.first_seen)],
        ["last seen ", when(found.last_seen)],
      ),
      patternActions(found),
    ),
    found.rule?.not_written && notice(notWritten(found.rule.not_written), "bad"),
    lesson(found),
    evidence(found, found, found.latest, (variant) => splitButton(found, variant)),
  ],
};

export const occurrences = {
  menu: "patterns",
  needsId: true,
  load: ({ id, variant, after }) => call("patterns.occurrences", { id, variant, after }),
  render: (page, { id, variant }) => [
    heading(
      "Occurrences",
      `${count(page.total, "time")}${variant ? " in this wording" : ""}, the latest first. Each links to its step.`,
      link("pattern", { id }, "Their pattern"),
    ),
    card(null, list(page.items, occurrenceRow, "None is kept.")),
    pager(page),
  ],
};

function lesson(found) {
  const { rule, why } = found;
  return card(
    rule ? `Its rule, which is ${rule.status}` : "Its lesson so far",
    h(
      "div.body",
      (rule || !found.needs_words) && h("p.lead", prose((rule ?? found).text)),
      why && !found.against.some((point) => why.endsWith(point))
        ? h("p.quiet", prose(capital(why)))
        : null,
      forAndAgainst(found),
    ),
    rule && link("rule", { id: rule.id }, "Open the rule"),
  );
}
