// Making elements. Strings become text nodes and are never parsed, so users' markup stays text.
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.replace(/^on/, ""), value);
    else if (value !== null && value !== undefined) element.setAttribute(name, value);
  }
  fill(element, children);
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Replaces an element's children. Lists are flattened, and whatever is false is left out. */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) element.append(child);
}

export const byId = (id) => document.getElementById(id);

export const button = (label, onclick, attributes = {}) =>
  html("button", { type: "button", onclick, ...attributes }, label);

export const link = (label, onclick, attributes = {}) =>
  button(label, onclick, { class: "link", ...attributes });

const LONGEST_UNBROKEN = 20; // letters

/** A user's name or label, which may be written from the right. A short one stays on one line. */
export const isolated = (text) =>
  html("bdi", { class: text.length <= LONGEST_UNBROKEN ? "short" : "long" }, text);

export const aside = (...text) => html("p", { class: "aside" }, text);
export const note = (text) => html("p", { class: "note" }, prose(text));
export const method = (text) => html("p", { class: "method" }, text);
export const tools = (...buttons) => html("div", { class: "tools" }, buttons);

export const heading = (tag, title, ...buttons) =>
  html("div", { class: "row heading" }, html(tag, {}, title), tools(buttons));

/** A box for what may be wider than the screen. It takes the focus, so that keys can scroll it. */
export const scrolling = (label, content) =>
  html("div", { class: "scrolls", tabindex: 0, role: "group", "aria-label": label }, content);

const CODE_OR_TEST = /(`[^`]+`|\b[pq] [=<] [\d.]*\d)/;
const FROM_RIGHT = /([\u0590-\u08ff\ufb1d-\ufefc]+(?:[ _-][\u0590-\u08ff\ufb1d-\ufefc]+)*)/;

/** The text with each match of a pattern's one group replaced by what `make` makes of it. */
export const withMatches = (text, pattern, make, rest = (part) => part) =>
  text.split(pattern).map((part, place) => (place % 2 ? make(part) : rest(part)));

/**
 * One of the library's sentences. What stands in `backticks` is code, and p = 0.01 stays whole. A
 * name in Arabic or Hebrew is isolated, or it would change places with the figure after it.
 */
export function prose(text) {
  const codeOrTest = (part) =>
    part[0] === "`" ? html("code", {}, part.slice(1, -1)) : html("span", { class: "number" }, part);
  const plain = (part) => withMatches(part, FROM_RIGHT, (name) => html("bdi", {}, name));
  return withMatches(text, CODE_OR_TEST, codeOrTest, plain);
}

/** A warning about how the figures are to be read. */
export const notice = (text) => html("p", { class: "note notice" }, prose(text));

/** Terms with their meanings, folded away under a title. */
export function glossary(entries, title = "How to read this") {
  const items = entries.map(([term, meaning]) =>
    html("div", {}, html("dt", {}, term), html("dd", {}, meaning)),
  );
  return items.length > 0 && folded(title, html("dl", {}, items));
}

const FEWEST_TO_FOLD = 6;

/** Many corpora may each have their note. The first ones show, and the rest are a click away. */
export function notes(texts, make = note) {
  const nShown = texts.length < FEWEST_TO_FOLD ? texts.length : 3;
  const [shown, rest] = [texts.slice(0, nShown), texts.slice(nShown)];
  return [shown.map(make), rest.length > 0 && folded(`${rest.length} more`, rest.map(make))];
}

export const folded = (title, ...content) =>
  html("details", { class: "terms" }, html("summary", {}, title), content);

/**
 * An empty element that tells `onWidth` how wide its place is, whenever that changes. What is drawn
 * in reply cannot resize it, so there is no loop.
 */
export function ruler(onWidth) {
  const element = html("div", { class: "ruler" });
  new ResizeObserver(() => element.clientWidth && onWidth(element.clientWidth)).observe(element);
  return element;
}
