// Single keys. Each presses the control that names it in `aria-keyshortcuts`.

const MOVES = { j: 1, k: -1 };

export function onKey(event) {
  const { key, target } = event;
  const isTyping = target.matches("input:not([type=checkbox]), textarea, select");
  const isModified = event.ctrlKey || event.metaKey || event.altKey;
  if (isTyping || isModified || document.querySelector("dialog")) return;
  const item = target.closest(".item");
  if (Object.hasOwn(MOVES, key)) return move(item, MOVES[key]);
  const controls = [item, document.querySelector("header")]
    .filter(Boolean)
    .flatMap((scope) => [...scope.querySelectorAll("[aria-keyshortcuts]")]);
  const control = controls.find((each) => each.ariaKeyShortcuts === key);
  // A key that is held down must not decide one item after another.
  if (!control || event.repeat) return;
  event.preventDefault();
  if (control.matches("textarea")) control.select();
  else control.click();
}

/** Enter submits the form of a text area, and Shift+Enter breaks the line. */
export function submitOnEnter(event) {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  if (!event.repeat) event.target.form.requestSubmit();
}

function move(from, step) {
  const items = [...document.querySelectorAll("main .item")];
  const next = from
    ? items[items.indexOf(from) + step]
    : items.find((item) => item.getBoundingClientRect().top >= 0);
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}
