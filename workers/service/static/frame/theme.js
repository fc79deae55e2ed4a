// Light or dark: as the system is, until the reader chooses.

import { byId } from "../dom.js";
import { capital } from "../format.js";

export function startTheme() {
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
  function apply() {
    const theme = localStorage.getItem("theme");
    const other = (theme ? theme === "dark" : systemIsDark.matches) ? "light" : "dark";
    document.documentElement.dataset.theme = theme ?? "";
    byId("theme").textContent = `${capital(other)} theme`;
    byId("theme").onclick = () => {
      localStorage.setItem("theme", other);
      apply();
    };
  }
  systemIsDark.onchange = apply;
  apply();
}
