// The excess between all corpora, beside their dendrogram. Each cell opens its pair.
import { corpora, data, pairOf } from "report/data.js";
import { aside, heading, html, method, scrolling, svg } from "report/dom.js";
import { box, figure, label, line, tone, widthOf } from "report/figure.js";
import { marker } from "report/markers.js";
import { distance, openPair } from "report/pair.js";
import { svgButton } from "report/saving.js";
import { currentPair } from "report/selection.js";
import { watch } from "report/state.js";
import { fixed, probability, shortened } from "report/wording.js";

const TREE_WIDTH = 130;
const SMALLEST_CELL_FOR_FIGURES = 40;
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

export function heatMap() {
  const cells = [];
  const drawn = draw(cells);
  makeInteractive(drawn, cells);
  // It shrinks to fit the screen as far as it stays legible, and then scrolls.
  drawn.style.setProperty("--legible", `${0.72 * drawn.getAttribute("width")}px`);
  const title = "Heat map and dendrogram";
  return html(
    "div",
    { id: "matrix", class: "part" },
    heading(
      "h3",
      title,
      svgButton(title, () => draw([])),
    ),
    method(data.methods.pairs),
    scrolling(title, drawn),
    aside(
      "A stronger colour is a larger excess. Click a cell to open its pair, or use the arrow keys " +
        "and Enter. The tree joins the most alike first, by average linkage.",
    ),
  );
}

/** Adds each cell, with its pair, row and column, to `cells`. */
function draw(cells) {
  const { order } = data.clusters;
  const size = Math.round(Math.min(Math.max(440 / order.length, 22), 60));
  const side = size * order.length;
  const names = order.map((corpus) => shortened(corpora[corpus].name));
  const nameWidth = Math.max(...names.map((name) => widthOf(name)));
  const largest = data.pairs.reduce((most, pair) => Math.max(most, pair.excess), 1e-9);

  const grid = order.map((a, row) =>
    order.map((b, column) => {
      const [x, y, pair] = [TREE_WIDTH + column * size, row * size, pairOf(a, b)];
      if (!pair) return marker(a, x + size / 2, y + size / 2);
      const strength = Math.max(pair.excess / largest, 0);
      const cell = box(x + 1, y + 1, size - 2, size - 2, { rx: 2, ...shade(strength) });
      cells.push({ cell, pair, row, column });
      const text = cellText(pair, size, largest);
      const style = {
        "text-anchor": "middle",
        "font-size": 11,
        ...tone(strength > 0.7 && "paper"),
      };
      return [cell, text && label(text, x + size / 2, y + size / 2 + 4, style)];
    }),
  );
  const labels = names.map((name, place) => {
    const middle = (place + 0.5) * size;
    const [x, y] = [TREE_WIDTH + middle, side + 12];
    return [
      label(name, TREE_WIDTH + side + 6, middle + 4),
      label(name, x, y, { transform: `rotate(40 ${x} ${y})` }),
    ];
  });
  const bottom = side + 30 + 0.65 * nameWidth;
  const width = Math.max(TREE_WIDTH + side + nameWidth + 10, 350);
  const attributes = { class: "heat-map", role: "group", "aria-label": "The excess of each pair" };
  const parts = [dendrogram(size), grid, labels, legend(bottom, largest)];
  return figure(width, bottom + 50, attributes, parts);
}

const shade = (strength) => ({
  ...tone("accent"),
  "fill-opacity": (0.05 + 0.95 * strength).toFixed(3),
});

function cellText(pair, size, largest) {
  const decimals = Math.min(Math.max(2 - Math.floor(Math.log10(largest)), 0), 3);
  const excess = size >= SMALLEST_CELL_FOR_FIGURES ? fixed(pair.excess, decimals) : "";
  return pair.q_value < data.significance ? excess : `${excess}×`;
}

/** A join's support stands between the rows of its two clusters, where nothing else is drawn. */
function dendrogram(size) {
  const { order, joins } = data.clusters;
  const tallest = Math.max(joins.at(-1).excess, 1e-9);
  const nodes = corpora.map((_, corpus) => {
    const row = order.indexOf(corpus);
    return { x: TREE_WIDTH - 2, y: (row + 0.5) * size, bottom: (row + 1) * size };
  });
  const [branches, supports] = [[], []];
  for (const join of joins) {
    const [a, b] = join.children.map((child) => nodes[child]); // a is the upper one
    const x = 2 + (TREE_WIDTH - 22) * (1 - join.excess / tallest);
    nodes.push({ x, y: (a.y + b.y) / 2, bottom: b.bottom });
    branches.push(line(`M${a.x},${a.y}H${x}V${b.y}H${b.x}`));
    supports.push(label((100 * join.support).toFixed(0), x + 3, a.bottom + 3, { "font-size": 9 }));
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
  watch(["pair"], () => {
    for (const { cell, pair, row, column } of cells) {
      cell.setAttribute("aria-current", pair === currentPair());
      cell.setAttribute("tabindex", pair === currentPair() && row < column ? 0 : -1);
    }
  });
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
