// Log ratios with their intervals: small for a table's cell, and whole as a figure.

import { svg } from "components/dom.js";
import { figure, label, line, tone, widthOf } from "components/figure.js";
import { fixed } from "components/wording.js";
import { data } from "report/data.js";
import { marker } from "report/markers.js";

const CELL_WIDTH = 150;
const PLOT_WIDTH = 340;
const ROW_HEIGHT = 20;

// An interval that is open at one end, or missing, is drawn as far as the estimate.
const lowOf = (row) => row.low ?? row.log_ratio;
const highOf = (row) => row.high ?? row.log_ratio;

/** How far the axis must run each way to hold these intervals. */
export const reachOf = (rows) =>
  Math.ceil(rows.reduce((most, row) => Math.max(most, -lowOf(row), highOf(row)), 1));

const interval = (pair, row, across, y) => [
  line(`M${across(lowOf(row))},${y}H${across(highOf(row))}`, { "stroke-width": 1.5 }),
  marker(row.log_ratio > 0 ? pair.b : pair.a, across(row.log_ratio), y, 0.8),
];

export function intervalCell(pair, row, reach) {
  const across = (value) => CELL_WIDTH / 2 + ((CELL_WIDTH / 2 - 5) * value) / reach;
  const axis = line(`M0,8H${CELL_WIDTH}M${across(0)},0V16`, { ...tone("muted"), opacity: 0.35 });
  const attributes = { class: "interval", "aria-hidden": "true" };
  return figure(CELL_WIDTH, 16, attributes, axis, interval(pair, row, across, 8));
}

export function intervalFigure(pair, rows) {
  const patterns = rows.map((row) => data.constructions[row.construction].pattern);
  const sides = pair.names.map((name) => `more in ${name}`);
  const width = Math.max(PLOT_WIDTH, ...sides.map((text) => 2 * widthOf(text) + 60));
  const left = Math.max(...patterns.map((pattern) => widthOf(pattern))) + 16;
  const [reach, top] = [reachOf(rows), 26];
  const bottom = top + ROW_HEIGHT * rows.length;
  const across = (value) => left + (width / 2) * (1 + value / reach);
  const zero = across(0);

  const step = Math.ceil(reach / 4);
  const ticks = [];
  for (let value = -step * Math.floor(reach / step); value <= reach; value += step) {
    ticks.push(
      line(`M${across(value)},${bottom}v4`),
      label(fixed(value, 0), across(value), bottom + 17),
    );
  }
  const axis = svg(
    "g",
    { ...tone("muted"), "text-anchor": "middle" },
    line(`M${left},${bottom}h${width}M${zero},${top}V${bottom}`),
    ticks,
    label("log₂ ratio of the rates, with 95% interval", zero, bottom + 36),
  );
  const heads = [
    marker(pair.a, zero - 12, 11),
    label(sides[0], zero - 22, 15, { "text-anchor": "end" }),
    marker(pair.b, zero + 12, 11),
    label(sides[1], zero + 22, 15),
  ];
  const lines = rows.map((row, place) => {
    const y = top + ROW_HEIGHT * (place + 0.5);
    const name = label(patterns[place], left - 10, y + 4, { "text-anchor": "end" });
    return [name, interval(pair, row, across, y)];
  });
  const attributes = { "aria-label": "Log ratios of constructions" };
  return figure(left + width + 12, bottom + 44, attributes, axis, heads, lines);
}
