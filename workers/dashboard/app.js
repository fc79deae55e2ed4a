// The frame: it loads the view that the address names, and keeps it current.
//
// A view has `load(route)` and `render(data, route)`, and is `live` if it should update by itself.

import { call, identify, token } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { capital, number, refreshAges } from "./format.js";
import { go, here, reload, to } from "./route.js";
import { episode, episodes } from "./views/episodes.js";
import { health, troubles } from "./views/health.js";
import { lookup } from "./views/lookup.js";
import { failures, overview } from "./views/overview.js";
import { pattern, patterns } from "./views/patterns.js";
import { review, rule, rules } from "./views/rules.js";
import { signIn } from "./views/sign-in.js";

const MENU = { overview, rules, review, patterns, failures, episodes, health };
const VIEWS = new Map(Object.entries({ ...MENU, rule, pattern, episode, lookup }));
const POLL_MILLISECONDS = 2000;
// A slow answer is followed by a longer pause, so that an open page leaves the keeper to its work.
const REST = 4;
const LONGEST_PAUSE = 10_000;

const main = byId("main");
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const shown = { address: null, data: null };
let turn = 0;
let timer;
let paused = false;

async function show({ polling = false } = {}) {
  const [mine, began] = [++turn, performance.now()];
  const route = here();
  const name = VIEWS.has(route.view) ? route.view : "overview";
  const view = VIEWS.get(name);
  const stale = !polling || shown.data === null || (view.live && !isBeingUsed());
  clearTimeout(timer);
  main.ariaBusy = !polling;
  const [frame, data] = await Promise.allSettled([loadFrame(), stale && load(view, route)]);
  if (mine !== turn) return;
  main.ariaBusy = false;
  const error = frame.reason ?? data.reason;
  document.body.classList.toggle("signed-out", error?.status === 401);
  byId("leave").hidden = !token.get();
  byId("trouble").hidden = !error || error.status === 401;
  if (error?.status === 401) return askForToken(error);

  if (frame.value) drawFrame(frame.value, name);
  if (error) drawTrouble(error);
  else if (stale) drawView(view, data.value, { ...route, ...frame.value });
  refreshAges();
  const rest = Math.min(REST * (performance.now() - began), LONGEST_PAUSE);
  timer = setTimeout(poll, Math.max(POLL_MILLISECONDS, rest));
}

function poll() {
  if (paused || document.hidden) timer = setTimeout(poll, POLL_MILLISECONDS / 4);
  else show({ polling: true });
}

const load = async (view, route) => view.load(route);

/** An update would take a selection or a half-written text away. */
function isBeingUsed() {
  const typing = document.activeElement.matches("main input") || main.querySelector("textarea");
  return Boolean(typing) || !getSelection().isCollapsed;
}

async function loadFrame() {
  const [standing, status, projects] = await Promise.all([
    call("dashboard.standing"),
    call("status"),
    call("projects"),
    identify(),
  ]);
  return { standing, health: status, projects: projects.map((each) => each.project) };
}

function drawFrame({ standing, health, projects }, current) {
  const marks = { review: standing.rules.held, health: troubles(health).length };
  const entry = (name) =>
    h(
      "a",
      { href: to(name), "aria-current": [current, `${current}s`].includes(name) && "page" },
      capital(name),
      marks[name] > 0 && h("span.badge.warm", number(marks[name])),
    );
  const menu = Object.keys(MENU).map(entry);
  if (!menu.every((link, place) => link.isEqualNode(byId("views").children[place] ?? null))) {
    fill(byId("views"), menu);
  }
  const [select, names] = [byId("project"), [...new Set([...projects, standing.project])]];
  if ([...select.options].map((option) => option.value).join() !== names.join()) {
    fill(
      select,
      names.map((name) => h("option", name)),
    );
  }
  select.value = standing.project;
  document.title = `${capital(current)} · ${standing.project} · thrice`;
  if (here().project) return;
  // Where `thrice up` ran outside any project, the default one is empty; another is more use.
  const project = projects.includes(standing.project) ? standing.project : names[0];
  location.replace(to(here().view, { ...here(), project }));
}

function drawView(view, data, route) {
  const moved = shown.address !== location.hash;
  const snapshot = JSON.stringify([data, route]);
  if (!moved && snapshot === shown.data) return;
  fill(main, view.render(data, route));
  if (moved) {
    scrollTo(0, 0);
    byId("query").value = view === lookup ? (route.text ?? "") : "";
  }
  Object.assign(shown, { address: location.hash, data: snapshot });
}

/** What was shown stays, unless it belongs to another page. */
function drawTrouble(error) {
  const text = capital(error.message);
  if (byId("trouble").textContent !== text) fill(byId("trouble"), text);
  if (shown.address === location.hash) return;
  fill(main);
  Object.assign(shown, { address: null, data: null });
}

function askForToken(error) {
  fill(main, signIn(token.get() && capital(error.message)));
  token.forget();
  Object.assign(shown, { address: null, data: null });
  main.querySelector("input").focus();
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme ?? "";
  const other = (theme ? theme === "dark" : systemIsDark.matches) ? "light" : "dark";
  byId("theme").textContent = `${capital(other)} theme`;
  byId("theme").onclick = () => {
    localStorage.setItem("theme", other);
    setTheme(other);
  };
}

byId("skip").onclick = () => main.focus();
byId("project").onchange = ({ target }) =>
  go(Object.hasOwn(MENU, here().view) ? here().view : "overview", { project: target.value });
byId("lookup").onsubmit = (event) => {
  event.preventDefault();
  go("lookup", { text: byId("query").value.trim(), as: here().as });
};
byId("live").onclick = ({ target }) => {
  paused = target.classList.toggle("paused");
  target.textContent = paused ? "Paused" : "Live";
};
byId("leave").onclick = () => {
  token.forget();
  reload();
};
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, textarea, select")) return;
  event.preventDefault();
  byId("query").focus();
});
systemIsDark.onchange = () => setTheme(localStorage.getItem("theme"));
addEventListener("hashchange", () => show());
addEventListener("reload", () => show());

setTheme(localStorage.getItem("theme"));
show();
