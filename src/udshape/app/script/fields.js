// The kinds of control in the form. Each has an `element`, and can `get` and `set` its value.
import { button, fill, html } from "components/dom.js";

export const number = (n) => n.toLocaleString("en");
export const counted = (n, one, many = `${one}s`) => `${number(n)} ${n === 1 ? one : many}`;

/** Around a control: its label, the command's flag for it, and a place for its mistakes. */
export function field(name, flag, control, ...more) {
  const label = html("label", { for: `field-${name}` });
  const mistake = html("div", { class: "mistake", id: `mistake-${name}`, role: "alert" });
  control.input.id = `field-${name}`;
  control.input.setAttribute("aria-describedby", mistake.id);
  const title = html("div", { class: "field-title" }, label, flag && html("code", {}, flag));
  const element = html("div", { class: "field" }, title, control.element, mistake, more);
  return { ...control, element, label, mistake };
}

const AS_CODE = { spellcheck: "false", autocapitalize: "off", autocomplete: "off", dir: "ltr" };

export function text(placeholder = "") {
  const input = html("input", { type: "text", class: "code", placeholder, ...AS_CODE });
  const set = (value) => {
    input.value = value ?? "";
  };
  return { input, element: input, get: () => input.value.trim(), set };
}

/** It grows with its text. */
export function lines(rows, placeholder = "") {
  const input = html("textarea", { class: "code", rows, placeholder, ...AS_CODE });
  const fit = () => {
    input.style.height = "auto";
    if (input.scrollHeight) input.style.height = `${input.scrollHeight + 2}px`;
  };
  input.addEventListener("input", fit);
  const set = (value) => {
    input.value = value ?? "";
    fit();
  };
  return { input, element: input, get: () => input.value.trim(), set, fit };
}

export const changed = (input) => input.dispatchEvent(new Event("input", { bubbles: true }));

/**
 * Text to type, or to choose from what `listsOf` promises: lists with a `title` and `choices`,
 * or a sentence that says why there are none. With `takesSeveral`, a choice is added to the text.
 */
export function chooser(what, placeholder, listsOf, takesSeveral = false) {
  const typed = text(placeholder);
  const menu = html("div", { class: "menu", role: "group", "aria-label": `Choices of ${what}` });
  const opener = button("Choose", () => (menu.hidden ? open() : close()), {
    "aria-label": `Choose ${what}`,
  });

  function close() {
    menu.hidden = true;
    opener.setAttribute("aria-expanded", "false");
  }

  function take(choice) {
    typed.set([takesSeveral && typed.get(), choice.text].filter(Boolean).join(", "));
    close();
    changed(typed.input);
    typed.input.focus();
  }

  const option = (choice) =>
    button([html("span", {}, choice.meaning), html("code", {}, choice.text)], () => take(choice), {
      tabindex: -1,
    });

  async function open() {
    menu.hidden = false;
    opener.setAttribute("aria-expanded", "true");
    fill(menu, html("p", { class: "aside" }, "Looking at the matches…"));
    const lists = await listsOf();
    if (typeof lists === "string") return fill(menu, html("p", { class: "aside" }, lists));
    fill(
      menu,
      lists.map(({ title, choices }) => [html("b", {}, title), choices.map(option)]),
    );
    if (document.activeElement === opener) menu.querySelector("button")?.focus();
    menu.scrollIntoView({ block: "nearest" });
  }

  const element = html("div", {}, html("div", { class: "beside" }, typed.input, opener), menu);
  element.addEventListener("keydown", (event) => {
    if (menu.hidden) return;
    const options = [...menu.querySelectorAll("button")];
    const place = options.indexOf(document.activeElement);
    const next = { ArrowDown: place + 1, ArrowUp: place - 1, Home: 0, End: -1 }[event.key];
    if (event.key === "Escape") {
      event.stopPropagation();
      close();
      opener.focus();
    } else if (next !== undefined && place >= 0) {
      event.preventDefault();
      options.at(next % options.length).focus();
    }
  });
  // At the click, and not before it, or the form would move under the pointer.
  document.addEventListener("click", (event) => element.contains(event.target) || close());
  document.addEventListener("keyup", () => element.contains(document.activeElement) || close());
  close();
  return { ...typed, element };
}

export const optionsOf = (pairs) => pairs.map(([value, label]) => html("option", { value }, label));

/** One of some values. A value that is set, and is not among them, joins them. */
export function select(pairs) {
  const input = html("select", {}, optionsOf(pairs));
  const set = (value = "") => {
    const isKnown = [...input.options].some((option) => option.value === value);
    if (!isKnown) input.append(...optionsOf([[value, value]]));
    input.value = value;
  };
  return { input, element: input, get: () => input.value, set };
}

const OWN = "\n"; // no value is this

/** One of the corpus's keys, or a KEY=PATTERN of the user's own. */
export const keySelect = (pairs) =>
  selectOrType(pairs, "A key and a pattern of my own", "such as sent_id=^[a-z]+");

export function selectOrType(pairs, ownLabel, placeholder) {
  const chosen = select([...pairs, [OWN, `${ownLabel}…`]]);
  const own = text(placeholder);
  own.input.setAttribute("aria-label", ownLabel);
  const show = () => {
    own.input.hidden = chosen.get() !== OWN;
  };
  chosen.input.addEventListener("input", show);
  const set = (value = "") => {
    const isKnown = pairs.some(([each]) => each === value);
    chosen.set(isKnown ? value : OWN);
    own.set(isKnown ? "" : value);
    show();
  };
  set();
  const element = html("div", { class: "stack" }, chosen.input, own.input);
  const get = () => (chosen.get() === OWN ? own.get() : chosen.get());
  return { input: chosen.input, typed: own.input, element, get, set };
}

/** Several values, each in a control that `make` gives. A blank one always follows the last. */
export function several(make, label) {
  const controls = [make()];
  const element = html("div", { class: "stack" }, controls[0].element);
  const grow = () => {
    if (!controls.at(-1).get()) return;
    controls.push(make(true));
    controls.at(-1).input.setAttribute("aria-label", label);
    element.append(controls.at(-1).element);
  };
  element.addEventListener("input", grow);
  const set = (values = []) => {
    for (const extra of controls.splice(1)) extra.element.remove();
    controls[0].set("");
    for (const value of values) {
      controls.at(-1).set(value);
      grow();
    }
  };
  const get = () => [...new Set(controls.map((control) => control.get()).filter(Boolean))];
  return { input: controls[0].input, element, get, set };
}

/** Marks the place of a mistake in a copy of its line. `start` counts code points. */
export function showMistake(at, { message, start, instead }, onInstead) {
  const parts = [html("p", {}, message)];
  let selection = null;
  if (start !== undefined) {
    const written = (at.typed ?? at.input).value;
    const indent = written.length - written.trimStart().length;
    const from = indent + [...written.trimStart()].slice(0, start).join("").length;
    const token = /^([\p{L}\p{M}\p{N}_:$]+|.?)/u.exec(written.slice(from))[0];
    const before = written.slice(0, from).split("\n").at(-1).slice(-60);
    const after = written.slice(from + token.length).split("\n")[0];
    parts.push(html("pre", {}, before, html("mark", {}, token || " "), after.slice(0, 60)));
    selection = [from, from + token.length];
  }
  if (instead) {
    const offer = button(["Ask for ", html("code", {}, instead)], () => onInstead(instead));
    parts.push(offer);
  }
  fill(at.mistake, parts);
  at.input.setAttribute("aria-invalid", "true");
  return selection;
}

export function clearMistake(at) {
  fill(at.mistake);
  at.input.removeAttribute("aria-invalid");
}
