// Fields that are tied to one key of the state. `also` has other keys that a change sets.
import { html } from "components/dom.js";
import { get, update, watch } from "components/state.js";

export function searchField(key, label, also = {}) {
  const field = html("input", {
    type: "search",
    name: key,
    dir: "auto",
    placeholder: label,
    "aria-label": label,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    oninput: () => update({ [key]: field.value, ...also }, key),
  });
  const follow = () => {
    if (field.value !== get(key)) field.value = get(key);
  };
  watch([key], follow, field);
  return field;
}

/** `choices` is a list of values with their names. The value "" is the default. */
export function menu(key, label, choices, also = {}) {
  const onchange = () => update({ [key]: select.value, ...also });
  const select = html(
    "select",
    { name: key, "aria-label": label, autocomplete: "off", onchange },
    choices.map(([value, name]) => html("option", { value }, name)),
  );
  const follow = () => {
    const place = choices.findIndex(([value]) => value === get(key));
    select.selectedIndex = Math.max(place, 0);
  };
  watch([key], follow, select);
  return select;
}

export function toggle(key, label, also = {}) {
  const onchange = () => update({ [key]: box.checked ? 1 : null, ...also });
  const box = html("input", { type: "checkbox", name: key, autocomplete: "off", onchange });
  const follow = () => {
    box.checked = Boolean(get(key));
  };
  watch([key], follow, box);
  return html("label", { class: "switch" }, box, label);
}
