// Loads the frame and the view that the address names, and keeps both current.
//
// They are asked for apart, so that a slow view never delays the news that the stack is down.

import { closeDialogs } from "./actions/dialogs.js";
import { forgetDrafts } from "./actions/drafts.js";
import { BAD_REQUEST, call, token } from "./api.js";
import { byId, setText } from "./dom.js";
import { capital, refreshAges, sentence } from "./format.js";
import { loadFrame } from "./frame/access.js";
import { clearMenu, drawMenu, drawProjects } from "./frame/menu.js";
import { poller } from "./frame/poll.js";
import * as screen from "./frame/screen.js";
import { startTheme } from "./frame/theme.js";
import { clearToast } from "./frame/toast.js";
import { onKey, submitOnEnter } from "./keys.js";
import { go, here, previousPage, reload, to } from "./route.js";
import { session } from "./session.js";
import { troubles } from "./views/health.js";
import { loadView, MENU, viewAt } from "./views/index.js";
import { forgetLookups, lookUp, textOf } from "./views/lookup.js";
import { missing, obstacle, signIn } from "./views/obstacles.js";
import { review, waitingIn } from "./views/review.js";

/** The latest answers, each `{value}` or `{error}`; the view's may be `{refusal}`. */
const latest = { frame: {}, view: {} };
let project = here().project;
let toReview = 0;

const askFrame = poller(
  () => loadFrame(here().project),
  (answer) => {
    const wasShut = latest.frame.value?.obstacle;
    latest.frame = answer;
    if (wasShut && answer.value?.standing) askView();
    draw();
  },
);
const askView = poller(
  whenOpen(() => loadView(here(), screen.shownData(viewAt(here())))),
  (answer, asked) => {
    // The stack is well if it refuses what the address names, such as a rule that is not there.
    const refusal = answer.error?.status === BAD_REQUEST && answer.error.message;
    latest.view = refusal ? { refusal } : { ...answer, asked, unseen: true };
    draw();
  },
);
const askReview = poller(
  whenOpen(async () => (viewAt(here()) === review ? null : call("review.queue"))),
  ({ value }) => {
    if (value) toReview = waitingIn(value);
    draw();
  },
  { pause: 5000, rest: 30 },
);

function whenOpen(load) {
  return async () => (here().project && !latest.frame.value?.obstacle ? load() : null);
}

function draw() {
  const { value: frame, error: down } = latest.frame;
  const view = viewAt(here());
  const error = frame?.obstacle ? null : (down ?? (frame && latest.view.error));
  if (frame?.obstacle) drawObstacle(frame.obstacle);
  else if (frame && !here().project) return openSomeProject(frame);
  else if (error) drawTrouble(view, error);
  else if (frame) drawView(view, frame);
  if (frame?.standing) drawFrame(view, frame);

  if (frame) document.body.classList.toggle("shut", Boolean(frame.obstacle));
  byId("leave").hidden = !token.get();
  byId("trouble").hidden = !error;
  setText(byId("trouble"), error ? sentence(error.message) : "");
  screen.drawLive(Boolean(error));
  refreshAges();
}

function drawView(view, { caller, standing }) {
  const { value, asked, unseen, refusal } = latest.view;
  Object.assign(session, { caller, standing });
  if (refusal) return screen.offer(missing, { refusal }, false);
  if (!value || !unseen) return;
  latest.view.unseen = false;
  if (here().after && value.items?.length === 0) return location.replace(previousPage(here()));
  screen.offer(view, value, asked);
  if (view === review) toReview = waitingIn(screen.shownData(review));
}

function drawFrame(view, { standing, health, projects }) {
  drawMenu(view.menu, { review: toReview, health: troubles(health).length });
  drawProjects([...new Set([...projects, standing.project])], standing.project);
  document.title = `${capital(here().view ?? "overview")} · ${standing.project} · thrice`;
}

/** What is shown stays under the notice, unless it would now be untrue or is another page's. */
function drawTrouble(view, error) {
  if (document.body.matches(".shut")) return;
  if (view.unknown) screen.offer(view.unknown, error.message, false);
  else screen.clear();
  latest.view.unseen ||= Boolean(view.unknown);
  drawMenu(view.menu, { review: toReview, health: latest.frame.error ? 1 : 0 });
}

function drawObstacle(found) {
  closeDialogs();
  clearMenu();
  document.title = "thrice";
  if (found.title) return screen.offer(obstacle, found, false);
  if (token.get() || !screen.shownData(signIn)) {
    screen.offer(signIn, { complaint: token.get() && found.complaint }, true);
    byId("token").focus();
  }
  token.forget();
}

/** Where `thrice up` ran outside any project, the default one is empty; another is more use. */
function openSomeProject({ standing, projects }) {
  const name = projects.includes(standing.project) ? null : projects[0];
  location.replace(to(here().view, { ...here(), project: name ?? standing.project }));
}

function onMove() {
  byId("main").ariaBusy = true;
  byId("query").value = here().view === "lookup" ? textOf(here()) : "";
  closeDialogs();
  clearToast();
  latest.view = {};
  if (project !== here().project) {
    [project, toReview, latest.frame] = [here().project, 0, {}];
    askReview();
  }
  if (!latest.frame.value?.standing) askFrame();
  askView();
}

async function onReload({ detail: done }) {
  if (latest.frame.value?.obstacle) latest.frame = {};
  askFrame();
  askReview();
  await askView();
  done();
}

/** Nothing here waits for the service, which may be out of reach. */
function signOut() {
  token.forget();
  forgetDrafts();
  forgetLookups();
  clearToast();
  screen.clear({ all: true });
  byId("query").value = "";
  Object.assign(latest, { frame: { value: { obstacle: {} } }, view: {} });
  draw();
  askFrame();
  askView();
}

byId("skip").onclick = () => byId("main").focus();
byId("leave").onclick = signOut;
byId("live").onclick = () => {
  if (byId("live").dataset.state === "stale") return reload();
  screen.pressLive();
  draw();
};
byId("project").onchange = ({ target }) =>
  go(to(Object.hasOwn(MENU, here().view) ? here().view : "overview", { project: target.value }));
byId("query").onkeydown = submitOnEnter;
byId("lookup").onsubmit = (event) => {
  event.preventDefault();
  lookUp(byId("query").value.trim());
  byId("main").focus({ preventScroll: true });
};
addEventListener("keydown", onKey);
addEventListener("hashchange", onMove);
addEventListener("reload", onReload);
addEventListener("redraw", screen.redraw);

history.scrollRestoration = "manual";
startTheme();
onMove();
askReview();
