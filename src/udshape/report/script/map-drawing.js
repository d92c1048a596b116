// The map's points: on a canvas for the screen, where SVG would be slow, and as SVG for saving.

import { svg } from "components/dom.js";
import { figure, label, widthOf } from "components/figure.js";
import { corpora } from "report/data.js";
import { currentSentence } from "report/drawer.js";
import { currentView, projection } from "report/map-view.js";
import {
  channelsOf,
  darkScreen,
  HOLLOW_LINE,
  MARKER_SIZE,
  marker,
  markerOf,
} from "report/markers.js";
import { currentSelection } from "report/selection.js";
import { sentences } from "report/sentences.js";

const MARK_OPACITY = 0.8;
const FIGURE_SIZE = { width: 640, height: 480 };

// Shuffled, so that no corpus is drawn over all the others.
const scrambled = (sentence) => Math.imul(sentence.number, 2654435761) >>> 0;
const mapped = sentences
  .filter((s) => s.point !== null)
  .sort((a, b) => scrambled(a) - scrambled(b));

const layersOf = new WeakMap();

/** The visible sentences from the bottom up: those that do not match, and those that do. */
export function layers() {
  const selection = currentSelection();
  if (!layersOf.has(selection)) {
    const [isLit, found] = [new Uint8Array(sentences.length), [[], []]];
    for (const { number } of selection.shown) isLit[number] = 1;
    for (const sentence of mapped) {
      if (selection.isVisible(sentence)) found[isLit[sentence.number]].push(sentence);
    }
    layersOf.set(selection, found);
  }
  return layersOf.get(selection);
}

/** Each layer's marks that fall in the frame, with their opacity and a scale that suits the crowd. */
function marksIn(size) {
  const pixelOf = projection(size);
  const room = size.width * size.height * currentView().zoom;
  const scaleFor = (n) => Math.min(Math.max(0.06 * Math.sqrt(room / n), 0.3), 1);
  return layers().map((layer, isBright) => {
    const marks = [];
    for (const { corpus, point } of layer) {
      const [x, y] = pixelOf(point);
      if (x >= 0 && y >= 0 && x <= size.width && y <= size.height) marks.push({ corpus, x, y });
    }
    const scale = scaleFor(isBright ? layer.length : mapped.length);
    return { marks, scale, opacity: isBright ? 1 : 0.2 };
  });
}

/** A mark's `colour`, and how far it covers each pixel of a square with this `side`. */
function stamp(corpus, scale, isDark) {
  const { path, isHollow } = markerOf(corpus);
  const side = Math.ceil(MARKER_SIZE * scale);
  const pen = new OffscreenCanvas(side, side).getContext("2d", { willReadFrequently: true });
  pen.lineWidth = HOLLOW_LINE;
  pen.setTransform(scale, 0, 0, scale, side / 2, side / 2);
  pen[isHollow ? "stroke" : "fill"](new Path2D(path));
  const { data } = pen.getImageData(0, 0, side, side);
  const cover = Float32Array.from({ length: side * side }, (_, n) => data[4 * n + 3] / 255);
  return { side, cover, colour: channelsOf(corpus, isDark) };
}

/** Lays a stamp over the image. Thousands of calls to the canvas would be far slower. */
function press({ data, width, height }, { side, cover, colour }, x, y) {
  const [left, top] = [Math.round(x - side / 2), Math.round(y - side / 2)];
  for (let row = Math.max(top, 0); row < Math.min(top + side, height); row++) {
    for (let column = Math.max(left, 0); column < Math.min(left + side, width); column++) {
      const alpha = MARK_OPACITY * cover[(row - top) * side + column - left];
      if (!alpha) continue;
      const pixel = 4 * (row * width + column);
      const together = alpha + ((1 - alpha) * data[pixel + 3]) / 255;
      for (let channel = 0; channel < 3; channel++) {
        data[pixel + channel] += ((colour[channel] - data[pixel + channel]) * alpha) / together;
      }
      data[pixel + 3] = 255 * together;
    }
  }
}

export function paintMap(canvas, { forPaper = false } = {}) {
  const size = { width: canvas.clientWidth, height: canvas.clientHeight };
  if (!size.width || !size.height) return;
  const [density, isDark] = forPaper ? [3, false] : [devicePixelRatio, darkScreen.matches];
  canvas.width = size.width * density;
  canvas.height = size.height * density;
  const image = new ImageData(canvas.width, canvas.height);
  for (const { marks, scale, opacity } of marksIn(size)) {
    if (!marks.length) continue;
    const stamps = corpora.map((_, corpus) => stamp(corpus, scale * density, isDark));
    for (const { corpus, x, y } of marks) press(image, stamps[corpus], x * density, y * density);
    // A layer fades as a whole, or a pile of faint marks would look lit.
    if (opacity < 1) for (let n = 3; n < image.data.length; n += 4) image.data[n] *= opacity;
  }
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  pen.putImageData(image, 0, 0);
  pen.scale(density, density);
  Object.assign(pen, { lineWidth: 1.5, strokeStyle: isDark ? "white" : "black" });
  for (const point of [...currentSelection().points, currentSentence()?.point ?? null]) {
    if (point === null) continue;
    pen.beginPath();
    pen.arc(...projection(size)(point), 8, 0, 2 * Math.PI);
    pen.stroke();
  }
}

/** What is in view, with a legend. */
export function mapFigure() {
  const { width, height } = FIGURE_SIZE;
  const groups = marksIn(FIGURE_SIZE).map(({ marks, scale, opacity }) =>
    svg(
      "g",
      { opacity, "fill-opacity": MARK_OPACITY },
      marks.map(({ corpus, x, y }) => marker(corpus, x, y, scale)),
    ),
  );
  const shown = [...corpora.keys()].filter((corpus) => currentSelection().isVisible({ corpus }));
  const legend = shown.map((corpus, row) => [
    marker(corpus, width + 16, 14 + 18 * row),
    label(corpora[corpus].name, width + 28, 18 + 18 * row),
  ]);
  const room = 36 + Math.max(0, ...shown.map((corpus) => widthOf(corpora[corpus].name)));
  const attributes = { "aria-label": "A t-SNE map of the sentences" };
  return figure(width + room, Math.max(height, 18 * shown.length + 10), attributes, groups, legend);
}
