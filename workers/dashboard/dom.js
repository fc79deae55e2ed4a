// Building elements. A string child is always a text node, so agents' text never becomes markup.

export const byId = (id) => document.getElementById(id);

/** `h("a.quiet", {href}, "text")`. The attributes are optional; `onclick` adds a listener. */
export const h = (selector, ...parts) => build("http://www.w3.org/1999/xhtml", selector, parts);
export const svg = (selector, ...parts) => build("http://www.w3.org/2000/svg", selector, parts);

/** Replace an element's children, and keep the keyboard's place if it was among them. */
export function fill(element, ...children) {
  const stops = () => [...element.querySelectorAll("a, button, input, summary")];
  const name = (stop) => stop.id || stop.getAttribute("href") || stop.textContent;
  const focused = stops().find((stop) => stop === document.activeElement);
  const namesakes = () => stops().filter((stop) => name(stop) === name(focused));
  const place = focused && namesakes().indexOf(focused);
  element.replaceChildren(...nodes(children));
  if (focused) (namesakes()[place] ?? namesakes()[0] ?? element).focus({ preventScroll: true });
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
