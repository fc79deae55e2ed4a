// What stands between the reader and a project: no token, the wrong one, or a wrong name.

import { BAD_REQUEST, call, identify, PATIENCE } from "../api.js";
import { sentence } from "../format.js";

/** Either `{obstacle}`, or who the caller is and what every page shows of the project. */
export async function loadFrame(project) {
  const caller = await identify().catch((error) => {
    if (error.status !== 401) throw error;
    return { refused: sentence(error.message) };
  });
  if (caller.refused) return { obstacle: { complaint: caller.refused } };
  if (!caller.scopes.includes("read")) {
    return { obstacle: { complaint: "That token can only publish. Use one with the scope read." } };
  }
  if (caller.project && project && caller.project !== project) {
    const text = `Your token is for project ${caller.project}, not for ${project}.`;
    return { obstacle: { title: "Another project's token", text, projects: [caller.project] } };
  }
  const brief = (name) => call(name, {}, PATIENCE.brief);
  // A name that no project can have is refused as a bad request.
  const unlessBadName = (error) =>
    error.status === BAD_REQUEST && project ? [] : Promise.reject(error);
  const [all, [standing, health]] = await Promise.all([
    call("projects", { project: null }),
    Promise.all([brief("dashboard.standing"), brief("status")]).catch(unlessBadName),
  ]);
  const projects = all.map((each) => each.project);
  if (!projects.includes(standing?.project) && !standing?.is_default) {
    const text = `There is no project named ${project}.`;
    return { obstacle: { title: "No such project", text, projects } };
  }
  return { caller, standing, health, projects };
}
