// Which part of the map is in view. Places run from 0 to 1 across the map, and down it.

import { get, update } from "components/state.js";
import { data } from "report/data.js";

const MARGIN = 14;
const DEEPEST = 500;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function scaled(values) {
  const [low, high] = [Math.min, Math.max].map((pick) =>
    values.reduce((a, b) => pick(a, b), values[0]),
  );
  return values.map((value) => (high > low ? (value - low) / (high - low) : 0.5));
}

const [across, down] = [0, 1].map((axis) => scaled(data.points.map((point) => point[axis])));

/** The `zoom`, and the place `x`, `y` that is in the centre. */
export function currentView() {
  const [zoom, x, y] = get("zoom").split("_").map(Number);
  return [zoom, x, y].every(Number.isFinite)
    ? bounded({ zoom, x, y })
    : { zoom: 1, x: 0.5, y: 0.5 };
}

function bounded(view) {
  const zoom = clamp(view.zoom, 1, DEEPEST);
  const [low, high] = zoom > 1 ? [0, 1] : [0.5, 0.5];
  return { zoom, x: clamp(view.x, low, high), y: clamp(view.y, low, high) };
}

/** A function from a point's number to its pixel, in a frame of this size. */
export function projection({ width, height }) {
  const { zoom, x, y } = currentView();
  const [wide, high] = [width, height].map((size) => zoom * (size - 2 * MARGIN));
  return (point) => [width / 2 + wide * (across[point] - x), height / 2 + high * (down[point] - y)];
}

/** Zooms by `factor`, and brings what was at the pixel `from` to the pixel `to`. */
export function moveView({ width, height }, from, to, factor = 1) {
  const view = currentView();
  const zoom = clamp(view.zoom * factor, 1, DEEPEST);
  const moved = (centre, size, axis) =>
    centre +
    ((from[axis] - size / 2) / view.zoom - (to[axis] - size / 2) / zoom) / (size - 2 * MARGIN);
  const next = bounded({ zoom, x: moved(view.x, width, 0), y: moved(view.y, height, 1) });
  const text = Object.values(next).map((value) => Number(value.toFixed(6)));
  update({ zoom: zoom > 1 ? text.join("_") : null }, "zoom");
}

export const resetView = () => update({ zoom: null });
