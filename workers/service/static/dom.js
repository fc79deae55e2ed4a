// Building elements. A string child is always a text node, so agents' text never becomes markup.

export const byId = (id) => document.getElementById(id);

/** `h("a.quiet", {href}, "text")`. The attributes are optional; `onclick` adds a listener. */
export const h = (selector, ...parts) => build("http://www.w3.org/1999/xhtml", selector, parts);
export const svg = (selector, ...parts) => build("http://www.w3.org/2000/svg", selector, parts);

export const fill = (element, ...children) => element.replaceChildren(...nodes(children));

/** Leave an element that already has this text alone, so that it is not announced again. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function build(namespace, selector, parts) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElementNS(namespace, tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (isGiven(value)) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...nodes(parts));
  return element;
}

const isGiven = (value) => value !== false && value !== null && value !== undefined;
const nodes = (children) => children.flat(Infinity).filter(isGiven);
