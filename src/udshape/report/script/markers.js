// Each corpus's mark. Twelve shapes, filled and then hollow, tell them apart without colour.

import { html, isolated, svg } from "components/dom.js";
import { corpora } from "report/data.js";

const SHAPES = [
  "M-4,0a4,4 0 1 0 8,0a4,4 0 1 0 -8,0Z",
  "M0,-5L5,4H-5Z",
  "M-3.6,-3.6H3.6V3.6H-3.6Z",
  "M0,-5.2L4.6,0L0,5.2L-4.6,0Z",
  "M0,5L5,-4H-5Z",
  "M-1.6,-5H1.6V-1.6H5V1.6H1.6V5H-1.6V1.6H-5V-1.6H-1.6Z",
  "M0,-5.6L1.6,-2L5.4,-1.7L2.6,0.9L3.3,4.7L0,2.7L-3.3,4.7L-2.6,0.9L-5.4,-1.7L-1.6,-2Z",
  "M-2.4,-4.7L0,-2.3L2.4,-4.7L4.7,-2.4L2.3,0L4.7,2.4L2.4,4.7L0,2.3L-2.4,4.7L-4.7,2.4L-2.3,0L-4.7,-2.4Z",
  "M-5,0L4,-5V5Z",
  "M5,0L-4,-5V5Z",
  "M-4,-4.5H4L-4,4.5H4Z",
  "M-4.5,-4V4L4.5,-4V4Z",
];
export const MARKER_SIZE = 13; // the box that every shape fits
export const HOLLOW_LINE = 1.5;

export const markerOf = (corpus) => ({
  path: SHAPES[corpus % SHAPES.length],
  isHollow: Math.floor(corpus / SHAPES.length) % 2 === 1,
});

/** For a figure. Its class is for the rule below. */
export function marker(corpus, x, y, scale = 1) {
  const { path, isHollow } = markerOf(corpus);
  const paint = isHollow
    ? { fill: "none", stroke: "currentColor", "stroke-width": HOLLOW_LINE }
    : { fill: "currentColor" };
  const transform = `translate(${x.toFixed(1)} ${y.toFixed(1)}) scale(${scale.toFixed(2)})`;
  const colour = { class: `corpus-${corpus}`, color: corpora[corpus].colour };
  return svg("path", { d: path, transform, ...colour, ...paint });
}

/** A corpus's name after its mark. */
export function named(corpus) {
  const size = { width: MARKER_SIZE, height: MARKER_SIZE };
  const mark = marker(corpus, MARKER_SIZE / 2, MARKER_SIZE / 2);
  const icon = svg("svg", { ...size, class: "marker", "aria-hidden": "true" }, mark);
  const name = isolated(corpora[corpus].name);
  return html("span", { class: name.className }, icon, name);
}

export const darkScreen = matchMedia("screen and (prefers-color-scheme: dark)");

/** Red, green and blue. They are lighter for a dark page, where the deeper ones would vanish. */
export function channelsOf(corpus, isDark) {
  const channels = corpora[corpus].colour.match(/\w\w/g).map((hex) => Number.parseInt(hex, 16));
  const share = isDark ? 0.55 - (channels[0] + 2 * channels[1] + channels[2]) / 1600 : 0;
  return channels.map((value) => Math.round(value + (255 - value) * share));
}

const rules = corpora.map((_, n) => `.corpus-${n} { color: rgb(${channelsOf(n, true)}); }`);
document.head.append(html("style", { media: darkScreen.media }, rules));
