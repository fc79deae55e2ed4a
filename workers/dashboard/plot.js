// The share of episodes with a rule's mistake, before and after the rule.

import { svg } from "./dom.js";
import { count, percent } from "./format.js";

const SMALL = { width: 200, height: 64, left: 0, top: 3, bottom: 17 };
const LARGE = { width: 820, height: 250, left: 46, top: 26, bottom: 28 };
const BEFORE_WIDTH = 0.34;

/** Bars are runs of consecutive episodes; a band is one side's 95% interval around its share. */
export function plot({ effect, plot: slices }, large = false) {
  const { width, height, left, top, bottom } = large ? LARGE : SMALL;
  const shares = slices.map((slice) => slice.hits / slice.episodes);
  const bands = [effect.before, effect.after].filter((side) => large && side.episodes);
  const ceiling = roundUp(Math.max(0.001, ...shares, ...bands.map((side) => side.high)));
  const y = (share) => top + (height - top - bottom) * (1 - share / ceiling);
  const edge = left + (width - left) * BEFORE_WIDTH;

  function side(name, from, until) {
    const figures = effect[name];
    const parts = slices.filter((slice) => slice.after === (name === "after"));
    const step = (until - from) / parts.length;
    const band = { x: from, width: until - from, y: y(figures.high) };
    return svg(
      `g.${name}`,
      large &&
        parts.length > 0 && [
          svg("rect.band", { ...band, height: y(figures.low) - band.y }),
          svg("line.mean", { x1: from, x2: until, y1: y(figures.share), y2: y(figures.share) }),
        ],
      parts.map((slice, place) => bar(slice, from + step * (place + 0.5), step, y, large)),
      svg("text", { x: (from + until) / 2, y: height - 3 }, caption(name, figures, large)),
    );
  }

  return svg(
    `svg.plot.${large ? "large" : "small"}.${effect.verdict.replace(" ", "-")}`,
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": effect.summary },
    (large ? [0, ceiling / 2, ceiling] : [0]).map((share) => [
      svg("line.grid", { x1: left, x2: width, y1: y(share), y2: y(share) }),
      large && svg("text.axis", { x: left - 8, y: y(share) + 4 }, percent(share)),
    ]),
    side("before", left, edge - 4),
    side("after", edge + 4, width),
    svg("line.edge", { x1: edge, x2: edge, y1: large ? top - 8 : 0, y2: y(0) }),
    large && svg("text", { x: edge, y: 12 }, "rule made"),
  );
}

function bar({ hits, episodes }, centre, room, y, large) {
  const width = Math.min(room * 0.7, large ? 34 : 16);
  const height = Math.max(y(0) - y(hits / episodes), 2);
  return svg(
    "rect.bar",
    { x: centre - width / 2, y: y(0) - height, width, height, rx: 1.5 },
    svg("title", `${hits} of ${count(episodes, "episode")}`),
  );
}

function caption(name, { share, episodes }, large) {
  if (!episodes) return large ? `no episodes ${name}` : "none yet";
  return `${percent(share)} ${large ? `of ${count(episodes, "episode")} ` : ""}${name}`;
}

/** The next round share, whose half is round too. */
const roundUp = (share) =>
  [0.002, 0.01, 0.02, 0.04, 0.1, 0.2, 0.4, 0.6, 0.8, 1].find((s) => s >= share);
