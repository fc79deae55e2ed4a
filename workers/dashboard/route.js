// Where the reader is. All of it is in the address, so every page can be linked to and gone back to.

export const here = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** The address of a view of the current project. */
export function to(view, parts = {}) {
  const given = Object.entries({ project: here().project, view, ...parts });
  return `#${new URLSearchParams(given.filter(([, value]) => value))}`;
}

export function go(view, parts) {
  const before = location.hash;
  location.hash = to(view, parts);
  if (location.hash === before) reload();
}

/** Ask for the current view to be loaded again. */
export const reload = () => dispatchEvent(new Event("reload"));

export const cursor = (route) => (route.after ? JSON.parse(route.after) : null);
