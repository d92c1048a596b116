// The reader's place on the page. The key `at` has the id of the part or row that is in view.
import { byId } from "components/dom.js";
import { isOnPaper } from "components/paper.js";
import { amend, get, update } from "components/state.js";

const SETTLED = 200; // milliseconds after the last scroll

/** A part that is fixed to the window, or hidden, is no place to scroll to. */
const scrolls = (part) => Boolean(part?.offsetParent);

/** Trees and tables find their shapes once they are on the page, so it is done again after that. */
export function onceLaidOut(action) {
  action();
  requestAnimationFrame(() => requestAnimationFrame(action));
}

export function goTo(id, changes = {}) {
  const part = byId(id);
  update({ ...changes, ...(scrolls(part) && { at: id }) });
  if (scrolls(part)) part.scrollIntoView();
  part.focus({ preventScroll: true });
}

/** What a row has opened comes into view and, where that is taller than the window, the row. */
export function showOpened(id) {
  onceLaidOut(() => {
    const row = byId(id);
    if (!row?.classList.contains("open")) return;
    for (const part of [row.nextElementSibling, row]) part.scrollIntoView({ block: "nearest" });
  });
}

/** Goes to the address's place now, and whenever another address is pasted in. */
export function followAddress() {
  const reveal = () =>
    onceLaidOut(() => {
      const part = byId(get("at")) ?? document.querySelector(".open");
      if (scrolls(part)) part.scrollIntoView();
    });
  reveal();
  // Under the Back button, the browser restores the scroll itself.
  addEventListener("popstate", (event) => event.state || reveal());
  let waiting = null;
  addEventListener("scroll", () => {
    clearTimeout(waiting);
    waiting = setTimeout(notePlace, SETTLED);
  });
}

function notePlace() {
  const current = byId(get("at"));
  const top = scrolls(current) ? current.getBoundingClientRect().top : -Infinity;
  if (isOnPaper() || (top > -1 && top < innerHeight)) return;
  const parts = [...document.querySelectorAll("section[id], aside[id], .part[id], .open[id]")];
  const isReached = (part) => scrolls(part) && part.getBoundingClientRect().top < innerHeight / 3;
  amend({ at: scrollY ? (parts.findLast(isReached)?.id ?? null) : null });
}
