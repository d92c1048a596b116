// The excess between all corpora, beside their dendrogram. Each cell opens its pair.

import { aside, fill, heading, html, method, ruler, scrolling, svg } from "components/dom.js";
import { box, figure, label, line, tone, widthOf } from "components/figure.js";
import { isOnPaper, PAPER, PAPER_WIDTH } from "components/paper.js";
import { svgButton } from "components/saving.js";
import { watch } from "components/state.js";
import { fixed, probability, shortened } from "components/wording.js";
import { corpora, data } from "report/data.js";
import { marker } from "report/markers.js";
import { distance, openPair } from "report/pair.js";
import { currentPair } from "report/selection.js";
import { pairOf } from "report/sentences.js";

const [WIDEST_TREE, NARROWEST_TREE, WIDEST_GRID] = [130, 44, 560];
const [SMALLEST_CELL, SMALLEST_CELL_FOR_FIGURES, LARGEST_CELL] = [11, 36, 60];
const LEGEND_WIDTH = 300;
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export function heatMap() {
  const title = "Heat map and dendrogram";
  const frame = scrolling(title);
  let room = PAPER_WIDTH;
  function redraw() {
    const cells = [];
    fill(frame, draw(cells, isOnPaper() ? PAPER_WIDTH : room));
    makeInteractive(frame.firstChild, cells);
  }
  const onWidth = (width) => {
    room = width;
    redraw();
  };
  watch([PAPER], redraw);
  return html(
    "div",
    { id: "matrix", class: "part" },
    heading(
      "h3",
      title,
      svgButton(`Heat map of ${data.subject}`, () => draw([], Infinity)),
    ),
    method(data.methods.pairs),
    ruler(onWidth),
    frame,
    aside(
      "A stronger colour is a larger excess. Click a cell to open its pair, or use the arrow keys " +
        "and Enter. The tree joins the most alike first, by average linkage.",
    ),
  );
}

/** The names come first, and the cells and the tree shrink to the `room` that they leave. */
function sizesFor(room) {
  const { order } = data.clusters;
  const longest = room < 500 ? 16 : 36;
  const names = order.map((corpus) => shortened(corpora[corpus].name, longest));
  const left = Math.max(...names.map((name) => widthOf(name))) + 8;
  const tree = clamp((room - left) / 5, NARROWEST_TREE, WIDEST_TREE);
  const grid = Math.min(room - left - tree - 1, WIDEST_GRID);
  const smallest = room === Infinity ? 2 * SMALLEST_CELL : SMALLEST_CELL;
  const size = Math.floor(clamp(grid / order.length, smallest, LARGEST_CELL));
  return { names, left, tree, size, side: size * order.length };
}

/** Adds each cell, with its pair, row and column, to `cells`. */
function draw(cells, room) {
  const { order } = data.clusters;
  const { names, left, tree, size, side } = sizesFor(room);
  const largest = data.pairs.reduce((most, pair) => Math.max(most, pair.excess), 1e-9);
  const type = { "font-size": Math.min(size - 1, 12), "text-anchor": "end" };

  const grid = order.map((a, row) =>
    order.map((b, column) => {
      const [x, y, pair] = [left + column * size, row * size, pairOf(a, b)];
      if (!pair) return marker(a, x + size / 2, y + size / 2, Math.min(size / 14, 1));
      const strength = Math.max(pair.excess / largest, 0);
      const cell = box(x + 0.5, y + 0.5, size - 1, size - 1, { rx: 2, ...shade(strength) });
      cells.push({ cell, pair, row, column });
      const texts = cellTexts(pair, size, largest);
      const style = {
        "text-anchor": "middle",
        "font-size": size < 50 ? 10 : 11,
        ...tone(strength > 0.7 && "paper"),
      };
      const top = y + size / 2 + 3.5 - 6 * (texts.length - 1);
      return [cell, texts.map((text, n) => label(text, x + size / 2, top + 12 * n, style))];
    }),
  );
  const labels = names.map((name, place) => {
    const middle = (place + 0.5) * size + 4;
    const [x, y] = [left + middle, side + 6];
    return [
      label(name, left - 6, middle, { ...type, "data-is": "row" }),
      label(name, x, y, { ...type, transform: `rotate(-90 ${x} ${y})` }),
    ];
  });
  const bottom = side + left + 8;
  const attributes = { class: "heat-map", role: "group", "aria-label": "The excess of each pair" };
  const parts = [dendrogram(size, left + side, tree), grid, labels, legend(bottom, largest)];
  return figure(Math.max(left + side + tree, LEGEND_WIDTH), bottom + 50, attributes, parts);
}

const shade = (strength) => ({
  ...tone("accent"),
  "fill-opacity": (0.05 + 0.95 * strength).toFixed(3),
});

/** One below the other. */
function cellTexts(pair, size, largest) {
  const decimals = clamp(2 - Math.floor(Math.log10(largest)), 0, 3);
  const excess = size >= SMALLEST_CELL_FOR_FIGURES && fixed(pair.excess, decimals);
  return [excess, pair.q_value >= data.significance && "×"].filter(Boolean);
}

/** A join's support stands between the rows of its two clusters, where nothing else is drawn. */
function dendrogram(size, left, width) {
  const { order, joins } = data.clusters;
  const tallest = Math.max(joins.at(-1).excess, 1e-9);
  const nodes = corpora.map((_, corpus) => {
    const row = order.indexOf(corpus);
    return { x: left + 2, y: (row + 0.5) * size, bottom: (row + 1) * size };
  });
  const [branches, supports] = [[], []];
  for (const join of joins) {
    const [a, b] = join.children.map((child) => nodes[child]); // a is the upper one
    const x = left + 21 + (width - 23) * Math.max(join.excess / tallest, 0);
    nodes.push({ x, y: (a.y + b.y) / 2, bottom: b.bottom });
    branches.push(line(`M${a.x},${a.y}H${x}V${b.y}H${b.x}`));
    const type = { "font-size": 9, "text-anchor": "end" };
    supports.push(label((100 * join.support).toFixed(0), x - 2, a.bottom + 3, type));
  }
  // The last join holds every corpus, so it always recurs.
  return svg("g", { ...tone("muted"), id: "dendrogram" }, branches, supports.slice(0, -1));
}

function legend(top, largest) {
  const steps = Array.from({ length: 10 }, (_, n) => box(14 + 10 * n, top, 10, 10, shade(n / 9)));
  const texts = [
    label("0", 2, top + 9),
    label(`${distance(largest)}  Excess over the floor`, 120, top + 9),
    label(`×: not shown to differ (q ≥ ${data.significance})`, 2, top + 26),
    label("At a join: how often its cluster recurs in resamples (%)", 2, top + 42),
  ];
  return [steps, svg("g", { ...tone("muted"), "font-size": 11 }, texts)];
}

/** The cells are one stop for the Tab key, and the arrows move among them. */
function makeInteractive(drawn, cells) {
  const entryOf = new Map(cells.map((entry) => [entry.cell, entry]));
  for (const { cell, pair } of cells) {
    const figures = `excess ${distance(pair.excess)}, q ${probability(pair.q_value)}`;
    cell.append(svg("title", {}, `${pair.names.join(" and ")}: ${figures}`));
    cell.setAttribute("role", "button");
  }
  const markCurrent = () => {
    for (const { cell, pair, row, column } of cells) {
      cell.setAttribute("aria-current", pair === currentPair());
      cell.setAttribute("tabindex", pair === currentPair() && row < column ? 0 : -1);
    }
  };
  watch(["pair"], markCurrent, drawn);
  drawn.addEventListener("click", ({ target }) => {
    if (entryOf.has(target)) openPair(entryOf.get(target).pair);
  });
  drawn.addEventListener("keydown", (event) => {
    const [from, step] = [entryOf.get(event.target), STEPS[event.key]];
    if (!from || !(step || event.key === "Enter" || event.key === " ")) return;
    event.preventDefault();
    if (!step) return openPair(from.pair);
    const after = (n) =>
      cells.find(
        (to) => to.row === from.row + n * step[0] && to.column === from.column + n * step[1],
      );
    (after(1) ?? after(2))?.cell.focus(); // two steps cross the diagonal
  });
}
