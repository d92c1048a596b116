// The map on the page: pointing, clicking, dragging, zooming and keys.
import { button, fill, html } from "components/dom.js";
import { sentenceText } from "components/sentence-text.js";
import { update, watch } from "components/state.js";
import { layers, paintMap } from "report/map-drawing.js";
import { currentView, moveView, projection, resetView } from "report/map-view.js";
import { darkScreen, named } from "report/markers.js";
import { SELECTION_KEYS } from "report/selection.js";

// In pixels: how near a click must be, how close two points look like one, and a hand's tremor.
const [REACH, ONE_POINT, TREMOR] = [14, 1.5, 5];
const ZOOM_STEP = 1.6;

const canvas = html("canvas", {
  id: "map",
  tabindex: 0,
  role: "application",
  "aria-label":
    "Map of the sentences. Arrows move, plus and minus zoom, 0 resets, Enter lists a point.",
  "data-key": "map",
});
const tip = html("div", { id: "tip", hidden: "" });

const size = () => ({ width: canvas.clientWidth, height: canvas.clientHeight });
const centre = () => [canvas.clientWidth / 2, canvas.clientHeight / 2];
const pixelOf = (event) => [event.offsetX, event.offsetY];
const gap = (a, b) => Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2);
const zoomBy = (factor, at = centre()) => moveView(size(), at, at, factor);
const panBy = (x, y) => moveView(size(), [x, y], [0, 0]);

export function mapFrame() {
  let isWaiting = false;
  const repaint = () => {
    if (isWaiting) return;
    isWaiting = true;
    requestAnimationFrame(() => {
      isWaiting = false;
      paintMap(canvas);
    });
  };
  watch([...SELECTION_KEYS, "tree", "zoom"], () => {
    canvas.classList.toggle("zoomed", currentView().zoom > 1);
    tip.hidden = true;
    repaint();
  });
  new ResizeObserver(repaint).observe(canvas);
  darkScreen.addEventListener("change", repaint);
  addEventListener("beforeprint", () => paintMap(canvas, { forPaper: true }));
  addEventListener("afterprint", repaint);
  followPointers();
  followKeys();
  return html("div", { id: "frame" }, canvas, tip);
}

/** They stand beside the map, since on it they would hide points. */
export const zoomButtons = () => [
  button("+", () => zoomBy(ZOOM_STEP), { "aria-label": "Zoom in" }),
  button("−", () => zoomBy(1 / ZOOM_STEP), { "aria-label": "Zoom out" }),
  button("Reset zoom", resetView),
];

/** The sentences at the point nearest to a pixel, and under it. One that is lit goes first. */
function sentencesNear(pixel, reach) {
  const [placeOf, [dim, bright]] = [projection(size()), layers()];
  for (const layer of [bright, dim]) {
    let [nearest, best] = [null, reach];
    for (const sentence of layer) {
      const distance = gap(placeOf(sentence.point), pixel);
      if (distance <= best) [nearest, best] = [sentence, distance];
    }
    if (!nearest) continue;
    const place = placeOf(nearest.point);
    const isUnder = (other) => other !== nearest && gap(placeOf(other.point), place) <= ONE_POINT;
    return [nearest, ...bright.filter(isUnder), ...dim.filter(isUnder)];
  }
  return [];
}

function choose(found) {
  const point = [...new Set(found.map((sentence) => sentence.point))].join("-");
  update({ point, listed: null, tree: found[0]?.number ?? null });
}

function showTip(pixel) {
  const [first, ...others] = sentencesNear(pixel, REACH);
  tip.hidden = !first;
  canvas.style.cursor = first ? "pointer" : "";
  if (!first) return;
  tip.className = pixel[1] > canvas.clientHeight / 2 ? "above" : "";
  const more = others.length && `, and ${others.length} more here`;
  const source = html("span", { class: "aside" }, named(first.corpus), " ", first.id, more);
  fill(tip, source, sentenceText(first));
}

function followPointers() {
  const held = new Map(); // each pressed pointer's last pixel
  let travelled = 0;
  // A click's own place is rounded, and may be nearer to another point than the tip has named.
  let pressed = null;
  const on = (type, listener) => canvas.addEventListener(type, listener, { passive: false });
  on("pointerdown", (event) => {
    if (event.button) return;
    if (!held.size) travelled = 0;
    pressed = pixelOf(event);
    held.set(event.pointerId, pressed);
    canvas.setPointerCapture(event.pointerId);
  });
  on("pointermove", (event) => {
    const [from, to] = [held.get(event.pointerId), pixelOf(event)];
    if (!from) return showTip(to);
    held.set(event.pointerId, to);
    travelled += gap(from, to);
    const other = [...held.values()].find((pixel) => pixel !== to);
    if (other) zoomBy(gap(to, other) / (gap(from, other) || 1), other);
    else if (travelled > TREMOR) moveView(size(), from, to);
  });
  for (const type of ["pointerup", "pointercancel"])
    on(type, (event) => held.delete(event.pointerId));
  on("pointerleave", () => {
    tip.hidden = true;
  });
  on("click", (event) => {
    if (travelled <= TREMOR && event.detail < 2)
      choose(sentencesNear(pressed ?? pixelOf(event), REACH));
  });
  on("dblclick", resetView);
  on("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoomBy(Math.exp(-event.deltaY / 300), pixelOf(event));
  });
}

function followKeys() {
  const actions = new Map([
    ["ArrowLeft", () => panBy(-30, 0)],
    ["ArrowRight", () => panBy(30, 0)],
    ["ArrowUp", () => panBy(0, -30)],
    ["ArrowDown", () => panBy(0, 30)],
    ["+", () => zoomBy(ZOOM_STEP)],
    ["=", () => zoomBy(ZOOM_STEP)],
    ["-", () => zoomBy(1 / ZOOM_STEP)],
    ["0", resetView],
    ["Enter", () => choose(sentencesNear(centre(), Infinity))],
  ]);
  canvas.addEventListener("keydown", (event) => {
    if (!actions.has(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions.get(event.key)();
  });
}
