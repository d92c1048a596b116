// Which sentences to keep. Each row is a condition as --where takes it: KEY=PATTERN or KEY!=PATTERN.
import { changed, number, optionsOf, select, text } from "app/fields.js";
import { served } from "app/server.js";
import { button, fill, html } from "components/dom.js";

// The keys that have a list of values come first.
const KEYS = served.keys
  .filter((key) => key.values.length || key.selector === key.key)
  .sort((a, b) => Boolean(b.values.length) - Boolean(a.values.length));
const OF_VALUES = [
  ["is", "is"],
  ["is not", "is not"],
];
const OF_PATTERNS = [
  ["matches", "matches"],
  ["matches not", "does not match"],
];

function row(onRemove, { place = 0, test, pattern } = {}) {
  const keys = select(KEYS.map((key, n) => [`${n}`, key.title]));
  const [tests, values, typed] = [select([]), select([]), text()];
  const labels = ["Key to filter by", "Test", "Value", "Regular expression"];
  [keys, tests, values, typed].forEach(({ input }, n) => {
    input.setAttribute("aria-label", labels[n]);
  });
  const key = () => KEYS[keys.get()];
  const takesValue = () => tests.get().startsWith("is");

  function showTest() {
    values.input.hidden = !takesValue();
    typed.input.hidden = takesValue();
  }

  function showKey() {
    const known = key().values;
    fill(tests.input, optionsOf([...(known.length ? OF_VALUES : []), ...OF_PATTERNS]));
    const named = known.map((each) => [each.pattern, `${each.value} (${number(each.sentences)})`]);
    fill(values.input, optionsOf(named));
    typed.input.placeholder = key().examples[0] ?? "";
    showTest();
  }

  keys.input.addEventListener("input", showKey);
  tests.input.addEventListener("input", showTest);
  keys.set(`${place}`);
  showKey();
  if (test) {
    tests.set(test);
    (takesValue() ? values : typed).set(pattern);
    showTest();
  }
  const remove = button("Remove", () => onRemove(made), { "aria-label": "Remove this filter" });
  const controls = [keys, tests, values, typed].map((each) => each.input);
  const made = {
    element: html("div", { class: "filter" }, controls, remove),
    get: () => ({
      start: key().key + (tests.get().endsWith("not") ? "!=" : "="),
      pattern: (takesValue() ? values : typed).get(),
      choiceOf: takesValue() ? `${keys.get()} ${tests.get()}` : null,
    }),
  };
  return made;
}

/** The rows that a condition was written from. One that was not is shown as its pattern. */
function rowsOf(condition) {
  const [, name, not, pattern = "."] = /^([^=]*?)(!?)(?:=(.*))?$/s.exec(condition);
  const parts = pattern.split("|");
  const hasAll = (key) => parts.every((part) => key.values.some((v) => v.pattern === part));
  let place = KEYS.findIndex((key) => key.key === name && hasAll(key));
  if (place >= 0)
    return parts.map((part) => ({ place, test: not ? "is not" : "is", pattern: part }));
  place = KEYS.findIndex((key) => key.selector === name);
  // The server will say that there is no such key, which is better than dropping the filter.
  if (place < 0) place = KEYS.push({ title: name, key: name, values: [], examples: [] }) - 1;
  return [{ place, test: not ? "matches not" : "matches", pattern: pattern || "." }];
}

export function filters() {
  let rows = [];
  const list = html("div", { class: "stack" });
  const adder = button("Add a filter", () => {
    add().element.querySelector("select").focus();
    changed(adder);
  });

  function remove(gone) {
    rows = rows.filter((each) => each !== gone);
    gone.element.remove();
    adder.focus();
    changed(adder);
  }

  function add(given) {
    rows.push(row(remove, given));
    list.append(rows.at(-1).element);
    return rows.at(-1);
  }

  /** No sentence has two values of one key, so several that are chosen are alternatives. */
  function get() {
    const conditions = new Map();
    for (const each of rows) {
      const { start, pattern, choiceOf } = each.get();
      const earlier = conditions.get(choiceOf);
      if (pattern)
        conditions.set(choiceOf ?? each, earlier ? `${earlier}|${pattern}` : start + pattern);
    }
    return [...conditions.values()];
  }

  function set(conditions = []) {
    rows = [];
    fill(list);
    for (const given of conditions.flatMap(rowsOf)) add(given);
  }

  adder.setAttribute("aria-label", "Add a filter");
  return { input: adder, element: html("div", { class: "stack" }, list, adder), get, set };
}
