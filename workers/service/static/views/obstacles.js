// The pages that stand in for a project that cannot be shown.

import { token } from "../api.js";
import { h } from "../dom.js";
import { prose, sentence } from "../format.js";
import { card, heading, link, list } from "../parts/layout.js";
import { reload } from "../route.js";

export const signIn = {
  /** `complaint` is what was wrong with the last token, if there was one. */
  render({ complaint }) {
    const box = h("input", {
      id: "token",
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
  },
};

export const obstacle = {
  urgent: true,
  render({ title, text, projects }) {
    const row = (project) => h("li", link("overview", { project }, project));
    return [
      heading(title, text),
      card("Projects that you can open", list(projects, row, "None yet.")),
    ];
  },
};

export const missing = {
  load: () => ({}),
  render: ({ refusal }) => [
    heading("No such page", "The link may have been cut short."),
    refusal && h("p", prose(sentence(refusal))),
    h("p", link("overview", {}, "Go to the overview")),
  ],
};
