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

export const aside = (...text) => html("p", { class: "aside" }, text);
export const note = (text) => html("p", { class: "note" }, prose(text));
export const method = (text) => html("p", { class: "method" }, text);
export const tools = (...buttons) => html("div", { class: "tools" }, buttons);

export const heading = (tag, title, ...buttons) =>
  html("div", { class: "row heading" }, html(tag, {}, title), tools(buttons));

/** A box for what may be wider than the screen. It takes the focus, so that keys can scroll it. */
export const scrolling = (label, content) =>
  html("div", { class: "scrolls", tabindex: 0, role: "group", "aria-label": label }, content);

/** Text in which `this` is code, as the library's sentences write it. */
export const prose = (text) =>
  text.split(/`([^`]+)`/).map((part, place) => (place % 2 ? html("code", {}, part) : part));

/** A warning about how the figures are to be read. */
export const notice = (text) => html("p", { class: "note notice" }, prose(text));

/** Terms with their meanings, folded away under a title. */
export function glossary(entries, title = "How to read this") {
  const items = entries.map(([term, meaning]) =>
    html("div", {}, html("dt", {}, term), html("dd", {}, meaning)),
  );
  return items.length > 0 && folded(title, html("dl", {}, items));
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
