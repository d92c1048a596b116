// Draws a sentence with an arc from each head to its dependent.
function drawTree(svg, words, heads, relations) {
  const add = (tag, attributes, text = "") => {
    const element = document.createElementNS(svg.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.textContent = text;
    return svg.appendChild(element);
  };
  svg.replaceChildren();

  // Shorter arcs first, each one level above those that it spans.
  const span = (word) => (heads[word] ? Math.abs(heads[word] - 1 - word) : Infinity);
  const heights = heads.map(() => 0);
  const levels = [];
  for (const word of [...heads.keys()].sort((a, b) => span(a) - span(b))) {
    const ends = heads[word] ? [word, heads[word] - 1].sort((a, b) => a - b) : [0, heads.length];
    levels[word] = Math.max(0, ...heights.slice(...ends)) + 1;
    heights.fill(levels[word], ...ends);
  }
  const step = 20;
  const base = Math.max(...levels) * step + 12;

  const labels = words.map((word) => add("text", { class: "word", y: base + 18 }, word));
  let width = 0;
  let centres = labels.map((label, word) => {
    const room = Math.max(label.getComputedTextLength() + 16, 6 * (relations[word] ?? "").length + 16, 44);
    width += room;
    return width - room / 2;
  });
  const firstLetter = words.join("").match(/\p{L}/u)?.[0] ?? "";
  if (/[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/.test(firstLetter)) centres = centres.map((x) => width - x);

  const middles = heads.map((head, word) => {
    const [to, top] = [centres[word], base - levels[word] * step];
    const from = head ? centres[head - 1] + 6 * Math.sign(to - centres[head - 1]) : to;
    labels[word].setAttribute("x", to);
    const stem = head ? `M${from},${base} V${top} H${to}` : `M${to},${top}`;
    add("path", { d: `${stem} V${base} m-3,-6 l3,6 l3,-6` });
    return { x: (from + to) / 2, y: top + 3 };
  });
  relations.forEach((relation, word) => {
    if (relation !== "_") add("text", { class: "relation", ...middles[word] }, relation);
  });
  svg.setAttribute("width", width);
  svg.setAttribute("height", base + 30);
}
