// Where the reader is. That is in the address, so every page can be linked to and gone back to.

export const here = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** The address of a view of the current project. */
export function to(view, parts = {}) {
  const given = Object.entries({ project: here().project, view, ...parts });
  return `#${new URLSearchParams(given.filter(([, value]) => value))}`;
}

/** This view's address with some parts changed, on its first page unless they name another. */
export const changed = (parts) =>
  to(here().view, { ...here(), after: null, before: null, step: null, ...parts });

export function go(address) {
  const before = location.hash;
  location.hash = address;
  if (location.hash === before) reload();
}

/** Load everything again. The promise is kept when the view has been drawn. */
export const reload = () =>
  new Promise((done) => dispatchEvent(new CustomEvent("reload", { detail: done })));

/** Draw the view again from the data that it shows. */
export const redraw = () => dispatchEvent(new Event("redraw"));

/** The cursor of this page. A link that was cut short leads to the first. */
export const cursor = (route) => parsed(route.after);

/** The cursors of the pages between the first and this one. */
export function trail(route) {
  const cursors = parsed(route.before);
  return Array.isArray(cursors) ? cursors : [];
}

/** The address of the page before this one. */
export function previousPage(route) {
  const cursors = trail(route);
  return pageAt(cursors.at(-1), cursors.slice(0, -1));
}

export const pageAt = (after, before = []) =>
  changed({
    after: after && JSON.stringify(after),
    before: before.length && JSON.stringify(before),
  });

function parsed(json) {
  try {
    return JSON.parse(json);
  } catch {
    return null;
  }
}
