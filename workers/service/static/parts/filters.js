// Narrowing a list and paging through it. Each control only changes the address.

import { h } from "../dom.js";
import { number } from "../format.js";
import { changed, cursor, go, here, pageAt, previousPage, trail } from "../route.js";

/** A filter's value from the address. One that was cut short filters nothing. */
export const known = (names, value) => (Object.hasOwn(names, value) ? value : undefined);

/** Links that each set `key`. A choice is a value, a name and perhaps a count. */
export function tabs(key, current, choices) {
  const tab = ([value, name, total]) =>
    h(
      "a",
      { href: changed({ [key]: value }), "aria-current": value === current && "true" },
      name,
      total !== undefined && h("small", number(total)),
    );
  return h("nav.tabs", { "aria-label": `Filter by ${key}` }, choices.map(tab));
}

/** A tab for all, and one for each of `names` that has a count. */
export function countedTabs(key, current, names, counts, all = "All") {
  const total = Object.values(counts).reduce((sum, each) => sum + each, 0);
  const choices = Object.entries(names)
    .filter(([value]) => counts[value] || value === current)
    .map(([value, name]) => [value, name, counts[value] ?? 0]);
  return tabs(key, current ?? "", [["", all, total], ...choices]);
}

export function searchBox(label) {
  const box = h("input", {
    id: "words",
    type: "search",
    value: here().words,
    maxlength: 200,
    placeholder: label,
    "aria-label": label,
    oninput: () => box.value || (here().words && box.form.requestSubmit()),
  });
  function onsubmit(event) {
    event.preventDefault();
    go(changed({ words: box.value }));
  }
  return h("form.search", { onsubmit }, box, h("button", { id: "search" }, "Search"));
}

/** A page that does not name its `previous` one is reached by the way that the reader came. */
export function pager({ previous, next }) {
  const route = here();
  const [after, isNamed] = [cursor(route), previous !== undefined];
  const back = isNamed ? previous !== null && pageAt(previous) : after && previousPage(route);
  const before = after && !isNamed ? [...trail(route), after] : [];
  if (!back && next === null) return null;
  return h(
    "nav.pager",
    { "aria-label": "Pages of this list" },
    back ? h("a", { id: "previous", href: back }, "← Previous page") : null,
    next !== null && h("a", { id: "next", href: pageAt(next, before) }, "Next page →"),
  );
}
