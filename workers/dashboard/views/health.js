import { call } from "../api.js";
import { h } from "../dom.js";
import { capital, count, number, prose } from "../format.js";
import { badge, card, facts, heading, list, tiles } from "../parts.js";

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
    status.full,
    ...absent.map((role) => `no ${role} is running`),
    ...status.problems.map(
      ({ stage, project, problem }) => `the ${stage} stage of ${project} is stuck: ${problem}`,
    ),
    ...status.warnings,
  ].filter(Boolean);
}

export const health = {
  live: true,
  load: () => call("dashboard.stages"),
  render(stages, { health: status }) {
    const found = troubles(status);
    const refused = status.dead_letters > 0 && h("small", prose("see `thrice dead-letters list`"));
    return [
      heading(
        "Health",
        found.length ? `${count(found.length, "problem")} to look at.` : "Everything is running.",
      ),
      [...found, ...status.notices].map((text) =>
        h("p.notice.warm", h("span", prose(capital(text)))),
      ),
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

function stage(name, place, { problems, due, backlog }) {
  const busy = place === 0 ? backlog > 0 : due.includes(name);
  const stuck = problems.some((each) => each.stage === name);
  return h(
    "li",
    h("b", name),
    stuck ? badge("stuck", "bad") : badge(busy ? "busy" : "idle", busy ? "warm" : "good"),
  );
}

function processes(role, job, status) {
  const found = status.processes.filter((each) => each.role === role);
  return h(
    "li",
    h(
      "div",
      h("p.lead", role),
      facts(job, ...found.map(({ pid, host }) => pid && `pid ${pid}${host ? ` on ${host}` : ""}`)),
    ),
    found.length ? badge(`${found.length} up`, "good") : badge("down", "bad"),
  );
}
