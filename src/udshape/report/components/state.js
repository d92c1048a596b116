// The state of the view. It lives in the address, and every part draws itself from it alone.
const read = () => new URLSearchParams(location.hash.slice(1));
const watchers = [];
let state = read();
let lastGesture = null;
let pendingWrite = null;

export const get = (key) => state.get(key) ?? "";

/** Whole numbers joined by hyphens; none if the value is anything else. */
export const getNumbers = (key) =>
  /^\d+(-\d+)*$/.test(get(key)) ? get(key).split("-").map(Number) : [];

/** Calls `draw` now, and whenever one of the keys changes. */
export function watch(keys, draw) {
  watchers.push({ keys, draw });
  draw();
}

/**
 * Changes some keys; null or "" removes one. Each change is a step for the Back button, except
 * that a run of changes with one `gesture`, such as typing, is a single step.
 */
export function update(changes, gesture = null) {
  const next = new URLSearchParams(state);
  for (const [key, value] of Object.entries(changes)) {
    if (value === null || value === "") next.delete(key);
    else next.set(key, value);
  }
  if (`${next}` === `${state}`) return;
  if (gesture && gesture === lastGesture) {
    // Browsers refuse more than a few writes a second.
    clearTimeout(pendingWrite);
    pendingWrite = setTimeout(write, 200);
  } else {
    if (pendingWrite) write();
    history.pushState(null, "", `#${next}`);
  }
  lastGesture = gesture;
  show(next);
}

function write() {
  clearTimeout(pendingWrite);
  pendingWrite = null;
  history.replaceState(null, "", `#${state}`);
}

function show(next) {
  const [before, focused] = [state, document.activeElement];
  state = next;
  for (const { keys, draw } of watchers) {
    if (keys.some((key) => before.get(key) !== next.get(key))) draw();
  }
  if (!focused.isConnected) refocus(focused.dataset.key);
}

/** A control that is drawn anew keeps the keyboard's focus, by its data-key. */
export function refocus(key) {
  const control = key && document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (control) control.focus({ preventScroll: true });
}

addEventListener("popstate", () => {
  clearTimeout(pendingWrite);
  pendingWrite = lastGesture = null;
  show(read());
});
