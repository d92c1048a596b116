// What all SVG figures share. They carry their own colours, so that a saved one stands alone.
import { svg } from "components/dom.js";

const FONT = "Helvetica, Arial, sans-serif";
const COLOURS = {
  muted: "#5d636b",
  accent: "#14609b",
  marked: "#a34700",
  differs: "#b01e58",
  paper: "#ffffff",
  highlight: "#fdeccf",
};

/** Attributes that set `currentColor`. The class lets the style sheet give a dark page its own. */
export const tone = (name) => (name ? { class: name, color: COLOURS[name] } : {});

export function figure(width, height, attributes, ...children) {
  const [w, h] = [Math.ceil(width), Math.ceil(height)];
  const frame = { width: w, height: h, viewBox: `0 0 ${w} ${h}`, role: "img" };
  const type = { color: "#22252a", "font-family": FONT, "font-size": 12 };
  const classes = `figure ${attributes.class ?? ""}`.trim();
  return svg("svg", { ...frame, ...type, ...attributes, class: classes }, children);
}

export const label = (text, x, y, attributes = {}) =>
  svg("text", { x, y, fill: "currentColor", ...attributes }, text);

export const line = (d, attributes = {}) =>
  svg("path", { d, fill: "none", stroke: "currentColor", ...attributes });

export const box = (x, y, width, height, attributes = {}) =>
  svg("rect", { x, y, width, height, fill: "currentColor", ...attributes });

const ruler = document.createElement("canvas").getContext("2d");

export function widthOf(text, size = 12, weight = "normal") {
  ruler.font = `${weight} ${size}px ${FONT}`;
  return Math.ceil(ruler.measureText(text).width);
}
