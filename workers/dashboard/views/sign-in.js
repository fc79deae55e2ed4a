import { token } from "../api.js";
import { h } from "../dom.js";
import { prose } from "../format.js";
import { heading } from "../parts.js";
import { reload } from "../route.js";

/** `complaint` is what was wrong with the last token, if there was one. */
export function signIn(complaint) {
  const box = h("input", {
    type: "password",
    required: true,
    autocomplete: "off",
    pattern: "\\s*[!-~]+\\s*",
  });
  function onsubmit(event) {
    event.preventDefault();
    token.set(box.value.trim());
    reload();
  }
  return h(
    "form.sign-in",
    { onsubmit },
    heading(
      "Sign in",
      prose("`thrice tokens create` makes a token. It is kept until this tab is closed."),
    ),
    complaint && h("p.notice.bad", { role: "alert" }, complaint),
    h("label", "Token", box),
    h("button.primary", "Sign in"),
  );
}
