// The share of episodes with a rule's mistake, before and after the rule.
//
// Places across are percentages and places down are pixels, so labels keep their size at any width.

import { svg } from "../dom.js";
import { count, percent } from "../format.js";

const SMALL = { height: 64, top: 3, bottom: 17, widestBar: 8 };
const LARGE = { height: 250, top: 26, bottom: 40, widestBar: 4.5 };
const EDGE = 34;
const GAP = 1.5;

/** Bars are runs of consecutive episodes; a band is one side's 95% interval around its share. */
export function plot({ effect, plot: slices }, large = false) {
  const { height, top, bottom, widestBar } = large ? LARGE : SMALL;
  const shares = slices.map((slice) => slice.hits / slice.episodes);
  const bands = [effect.before, effect.after].filter((side) => large && side.episodes);
  const ceiling = roundUp(Math.max(0.001, ...shares, ...bands.map((side) => side.high)));
  const y = (share) => top + (height - top - bottom) * (1 - share / ceiling);
  const level = (kind, share, from, until) =>
    svg(`line.${kind}`, { x1: `${from}%`, x2: `${until}%`, y1: y(share), y2: y(share) });

  function side(name, from, until) {
    const { share, low, high, episodes } = effect[name];
    const parts = slices.filter((slice) => slice.after === (name === "after"));
    const step = (until - from) / parts.length;
    const band = { x: `${from}%`, width: `${until - from}%`, y: y(high), height: y(low) - y(high) };
    const caption = (down, text) =>
      svg("text", { x: `${(from + until) / 2}%`, y: y(0) + down }, text);
    return svg(
      `g.${name}`,
      large && parts.length > 0 && [svg("rect.band", band), level("mean", share, from, until)],
      parts.map((slice, at) =>
        bar(slice, from + step * (at + 0.5), Math.min(step * 0.7, widestBar), y),
      ),
      caption(large ? 18 : 14, episodes ? `${percent(share)} ${name}` : "none yet"),
      large && episodes > 0 && caption(34, count(episodes, "episode")),
    );
  }

  return svg(
    `svg.plot.${large ? "large" : "small"}.${effect.verdict.replace(" ", "-")}`,
    { height, role: "img", "aria-label": effect.summary },
    (large ? [0, ceiling / 2, ceiling] : [0]).map((share) => [
      level("grid", share, 0, 100),
      large && svg("text.axis", { x: -8, y: y(share) + 4 }, percent(share)),
    ]),
    side("before", 0, EDGE - GAP),
    side("after", EDGE + GAP, 100),
    svg("line.edge", { x1: `${EDGE}%`, x2: `${EDGE}%`, y1: large ? top - 8 : 0, y2: y(0) }),
    large && svg("text", { x: `${EDGE}%`, y: 12 }, "rule made"),
  );
}

function bar({ hits, episodes }, centre, width, y) {
  const height = Math.max(y(0) - y(hits / episodes), 2);
  return svg(
    "rect.bar",
    { x: `${centre - width / 2}%`, y: y(0) - height, width: `${width}%`, height, rx: 1.5 },
    svg("title", `${hits} of ${count(episodes, "episode")}`),
  );
}

/** The next round share, whose half is round too. */
const roundUp = (share) =>
  [0.002, 0.01, 0.02, 0.04, 0.1, 0.2, 0.4, 0.6, 0.8, 1].find((s) => s >= share);
