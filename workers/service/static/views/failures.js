import { call } from "../api.js";
import { failureRow } from "../parts/failures.js";
import { pager } from "../parts/filters.js";
import { card, heading, list } from "../parts/layout.js";

const NONE =
  "No failures yet. `thrice init` connects your agents; `thrice learn` reads their past.";

export const failures = {
  menu: "failures",
  load: ({ after }) => call("dashboard.failures", { after }),
  render: (page) => [
    heading("Failures", "Every failure, the last to arrive first."),
    card(null, list(page.items, failureRow, NONE)),
    pager(page),
  ],
};
