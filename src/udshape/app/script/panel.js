// The panel above the answer. It shows one helper at a time, such as the examples.
import { button, byId, fill, heading } from "components/dom.js";

const panel = byId("panel");
const openers = new Map();
let cameFrom = null;

export function openPanel(title, content, takesFocus = true) {
  if (!panel.contains(document.activeElement)) cameFrom = document.activeElement;
  const close = () => {
    closePanel();
    cameFrom?.focus();
  };
  panel.setAttribute("aria-label", title);
  fill(panel, heading("h2", title, button("Close", close)), content);
  panel.hidden = false;
  showWhichIsOpen(title);
  if (!takesFocus) return;
  panel.focus({ preventScroll: true });
  const { top } = panel.getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) panel.scrollIntoView();
}

export function closePanel() {
  panel.hidden = true;
  fill(panel);
  showWhichIsOpen(null);
}

function showWhichIsOpen(title) {
  for (const [own, opener] of openers) opener.setAttribute("aria-expanded", `${own === title}`);
}

/** A button that opens the panel of this title, or closes it. */
export function opener(label, title, open) {
  const toggle = () => (made.getAttribute("aria-expanded") === "true" ? closePanel() : open());
  const made = button(label, toggle, { "aria-expanded": "false", "aria-controls": "panel" });
  openers.set(title, made);
  return made;
}
