// The state of the view. It lives in the address, and every part draws itself from it alone.
const read = () => new URLSearchParams(location.hash.slice(1));
// The steps that the page makes carry this mark, and an address that a user pastes does not.
const VISITED = { isVisited: true };
const watchers = new Set();
let state = read();
let lastGesture = null;
let pendingWrite = null;

export const get = (key) => state.get(key) ?? "";

/** Whole numbers joined by hyphens; none if the value is anything else. */
export const getNumbers = (key) =>
  /^\d+(-\d+)*$/.test(get(key)) ? get(key).split("-").map(Number) : [];

/** Calls `draw` now, and whenever one of the keys changes while the `element` is on the page. */
export function watch(keys, draw, element = document.body) {
  watchers.add({ keys, draw, element });
  draw();
}

function changed(changes) {
  const next = new URLSearchParams(state);
  for (const [key, value] of Object.entries(changes)) {
    if (value === null || value === "") next.delete(key);
    else next.set(key, value);
  }
  return next;
}

/**
 * Changes some keys; null or "" removes one. Each change is a step for the Back button, except
 * that a run of changes with one `gesture`, such as typing, is a single step.
 */
export function update(changes, gesture = null) {
  const next = changed(changes);
  if (`${next}` === `${state}`) return;
  if (gesture && gesture === lastGesture) {
    // Browsers refuse more than a few writes a second.
    clearTimeout(pendingWrite);
    pendingWrite = setTimeout(write, 200);
  } else {
    if (pendingWrite) write();
    history.pushState(VISITED, "", `#${next}`);
  }
  lastGesture = gesture;
  show(next);
}

/** The same, with no step for the Back button. */
export function amend(changes) {
  show(changed(changes));
  write();
}

/** The same, and the address stays as it is. */
export const preview = (changes) => show(changed(changes));

/** Clears the keys of the part with this id, and of the parts within it. */
export function forget(id) {
  const own = [...state.keys()].filter((key) => `${key}-`.includes(`-${id}-`));
  amend(Object.fromEntries(own.map((key) => [key, null])));
}

function write() {
  clearTimeout(pendingWrite);
  pendingWrite = null;
  history.replaceState(VISITED, "", `#${state}`);
}

function show(next) {
  const [before, focused] = [state, document.activeElement];
  state = next;
  for (const watcher of [...watchers]) {
    if (!watcher.element.isConnected) watchers.delete(watcher);
    else if (watcher.keys.some((key) => before.get(key) !== next.get(key))) watcher.draw();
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
