import { call, PATIENCE } from "../api.js";
import { h } from "../dom.js";
import { count, number, prose } from "../format.js";
import { badge, card, facts, heading, list, notice, tiles } from "../parts/layout.js";

const ROLES = {
  redis: "holds events, counts and rules",
  dispatcher: "turns waiting work into jobs",
  worker: "finds and counts failures",
  keeper: "groups them, and keeps the files, archive and index",
  service: "serves HTTP and this page",
};

/** What needs a person, in words. */
export function troubles(status) {
  const absent = Object.keys(ROLES).filter(
    (role) => !status.processes.some((each) => each.role === role),
  );
  return [
    status.mismatch,
    status.full,
    ...absent.map((role) => `no ${role} is running`),
    ...status.problems.map(
      ({ stage, project, problem }) => `the ${stage} stage of ${project} is stuck: ${problem}`,
    ),
    ...status.warnings,
  ].filter(Boolean);
}

const unknown = {
  urgent: true,
  render: () => [
    heading("Health", prose("Its state cannot be read. On its machine, run `thrice status`.")),
    card(
      "Processes",
      list(Object.entries(ROLES), ([role, job]) => roleRow(role, [job], badge("unknown"))),
    ),
  ],
};

export const health = {
  menu: "health",
  urgent: true,
  unknown,
  async load() {
    const ask = (name) => call(name, {}, PATIENCE.brief);
    const [stages, status] = await Promise.all([ask("dashboard.stages"), ask("status")]);
    return { stages, status };
  },
  render({ stages, status }) {
    const found = troubles(status);
    const refused = status.dead_letters > 0 && h("small", prose("see `thrice dead-letters list`"));
    return [
      heading(
        "Health",
        found.length ? `${count(found.length, "problem")} to look at.` : "Everything is running.",
      ),
      found.map((text) => notice(text, "bad")),
      status.notices.map((text) => notice(text)),
      tiles({
        "Events waiting": number(status.backlog),
        "Dead letters": [number(status.dead_letters), refused],
        Processes: number(status.processes.length),
      }),
      card(
        "Stages",
        h(
          "ol.flow",
          stages.map((name, place) => stage(name, place, status)),
        ),
      ),
      card(
        "Processes",
        list(Object.entries(ROLES), (role) => processes(...role, status)),
      ),
    ];
  },
};

function stage(name, place, { problems, due, backlog, processes }) {
  const isWaiting = place === 0 ? backlog > 0 : due.includes(name);
  const isWhole = Object.keys(ROLES).every((role) => processes.some((each) => each.role === role));
  let state = isWaiting
    ? [isWhole ? "busy" : "waiting", "warm"]
    : ["idle", isWhole ? "good" : "plain"];
  if (problems.some((each) => each.stage === name)) state = ["stuck", "bad"];
  return h("li", h("b", name), badge(...state));
}

function processes(role, job, status) {
  const found = status.processes.filter((each) => each.role === role);
  const names = found.map(({ pid, host }) => pid && `pid ${pid}${host ? ` on ${host}` : ""}`);
  const state = found.length ? badge(`${found.length} up`, "good") : badge("down", "bad");
  return roleRow(role, [job, ...names], state);
}

function roleRow(role, details, state) {
  return h("li", h("div", h("p.lead", role), facts(...details)), state);
}
