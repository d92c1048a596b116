// The map: a canvas, as thousands of SVG elements would be slow. Text goes in by textContent only.
const data = JSON.parse(document.getElementById("data").textContent);
const points = data.points.map(([corpus, x, y, id, words, heads, relations]) => (
  { corpus, x, y, id, words, heads, relations }
));
const [canvas, tip, tree, count] = ["map", "tip", "tree", "count"].map((id) => document.getElementById(id));
const switches = [...document.querySelectorAll("#switches input")];
const view = { zoom: 1, x: 0, y: 0 };
let shown = [];
let selected = null;

// Matplotlib's marker names, as the number of corners and their rotation.
const MARKERS = { o: [12, 0], "^": [3, 0], s: [4, 0.5], D: [4, 0], v: [3, 0.5], P: [5, 0] };

function drawMarker(context, corpus, x, y, radius) {
  const [corners, turn] = MARKERS[corpus.marker];
  context.fillStyle = corpus.colour;
  context.beginPath();
  for (let corner = 0; corner < corners; corner++) {
    const angle = (2 * Math.PI * (corner + turn)) / corners;
    const reach = radius * (1 + 3 / corners ** 2);
    context.lineTo(x + reach * Math.sin(angle), y - reach * Math.cos(angle));
  }
  context.fill();
}

const [left, right, bottom, ceiling] = ["x", "y"].flatMap((axis) => [Math.min, Math.max].map(
  (extreme) => points.reduce((best, point) => extreme(best, point[axis]), points[0][axis])
));

function draw() {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.globalAlpha = 0.7;
  const radius = Math.min(5, Math.max(1.6, 150 / Math.sqrt(points.length / view.zoom)));
  const visible = switches.map((box) => box.checked);
  shown = points.filter((point) => visible[point.corpus]);
  for (const point of shown) {
    point.left = view.x + view.zoom * (12 + ((width - 24) * (point.x - left)) / (right - left || 1));
    point.top = view.y + view.zoom * (12 + ((height - 24) * (ceiling - point.y)) / (ceiling - bottom || 1));
    drawMarker(context, data.corpora[point.corpus], point.left, point.top, radius);
  }
  if (selected && visible[selected.corpus]) {
    context.lineWidth = 2;
    context.strokeRect(selected.left - 8, selected.top - 8, 16, 16);
  }
  count.textContent = shown.length.toLocaleString("en");
}

let waiting = false;
function redraw() {
  if (waiting) return;
  waiting = true;
  requestAnimationFrame(() => {
    waiting = false;
    draw();
  });
}

function pointAt(event) {
  let [best, reach] = [null, 10];
  for (const point of shown) {
    const distance = Math.hypot(point.left - event.offsetX, point.top - event.offsetY);
    if (distance <= reach) [best, reach] = [point, distance];
  }
  return best;
}

const wordsOf = (point) => (point.words ? point.words.split("\t") : point.heads.map(() => "_"));
const sourceOf = (point) => `${data.corpora[point.corpus].name}, sentence ${point.id}`;

let dragged = 0;
canvas.addEventListener("mousedown", () => (dragged = 0));
canvas.addEventListener("mousemove", (event) => {
  if (event.buttons === 1) {
    dragged += Math.hypot(event.movementX, event.movementY);
    view.x += event.movementX;
    view.y += event.movementY;
    tip.hidden = true;
    return redraw();
  }
  const point = pointAt(event);
  tip.hidden = !point;
  canvas.style.cursor = point ? "pointer" : "";
  if (!point) return;
  tip.children[0].textContent = sourceOf(point);
  tip.children[1].textContent = wordsOf(point).join(" ");
  const beside = (at, size, room) => `${Math.max(0, at + 14 + size < room ? at + 14 : at - 14 - size)}px`;
  tip.style.left = beside(event.offsetX, tip.offsetWidth, canvas.clientWidth);
  tip.style.top = beside(event.offsetY, tip.offsetHeight, canvas.clientHeight);
});
canvas.addEventListener("mouseleave", () => (tip.hidden = true));
canvas.addEventListener("click", (event) => {
  const point = pointAt(event);
  if (!point || dragged > 4) return;
  selected = point;
  tree.hidden = false;
  tree.children[0].textContent = sourceOf(point);
  drawTree(tree.children[1], wordsOf(point), point.heads, point.relations ? point.relations.split("\t") : []);
  tree.scrollIntoView({ block: "nearest" });
  redraw();
});
canvas.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  const factor = Math.max(Math.exp(-event.deltaY / 300), 1 / view.zoom);
  view.zoom *= factor;
  view.x = event.offsetX - factor * (event.offsetX - view.x);
  view.y = event.offsetY - factor * (event.offsetY - view.y);
  redraw();
}, { passive: false });
canvas.addEventListener("dblclick", () => {
  Object.assign(view, { zoom: 1, x: 0, y: 0 });
  redraw();
});
switches.forEach((box, corpus) => {
  box.addEventListener("change", redraw);
  drawMarker(box.nextElementSibling.getContext("2d"), data.corpora[corpus], 14, 15, 10);
});
addEventListener("resize", redraw);
draw();
