// The menu and the project switcher.

import { byId, fill, h } from "../dom.js";
import { capital, number } from "../format.js";
import { to } from "../route.js";
import { MENU } from "../views/index.js";
import { refill } from "./place.js";

/** `marks` are the counts that stand beside some entries. */
export function drawMenu(current, marks) {
  const entry = (name) =>
    h(
      "a",
      { href: to(name), "aria-current": name === current && "page" },
      capital(name),
      marks[name] > 0 && h("span.badge.warm", number(marks[name])),
    );
  const [menu, entries] = [byId("views"), Object.keys(MENU).map(entry)];
  if (!entries.every((link, place) => link.isEqualNode(menu.children[place] ?? null))) {
    refill(menu, entries);
  }
}

export function drawProjects(names, current) {
  const select = byId("project");
  if ([...select.options].map((option) => option.value).join() !== names.join()) {
    const options = names.map((name) => h("option", name));
    fill(select, options);
  }
  if (select.value !== current) select.value = current;
}

export function clearMenu() {
  fill(byId("views"));
  fill(byId("project"));
}
