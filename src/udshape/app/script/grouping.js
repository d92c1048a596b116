// The fields that say which sentences are compared with which.
import {
  changed,
  counted,
  field,
  keySelect,
  lines,
  number,
  optionsOf,
  select,
  several,
} from "app/fields.js";
import { filters } from "app/filters.js";
import { latest, post, served, wasCancelled } from "app/server.js";
import { fill, html, link } from "components/dom.js";

const MOST_GROUPS_SAID = 12;
const hasSeveral = served.corpora.length > 1;

function described(key) {
  const some = key.values.length ? key.values.map((each) => each.value) : key.examples;
  const shown = some
    .slice(0, 3)
    .map((value) => (value.length > 24 ? `${value.slice(0, 10)}…${value.slice(-12)}` : value));
  const values = `${shown.join(", ")}${key.distinct > 3 ? ` and ${number(key.distinct - 3)} more` : ""}`;
  // The title of a part of an id is long, and says less than its values do.
  return key.selector === key.key ? `${key.title}: ${values}` : `${values} (${key.title})`;
}

const keysThat = (suit) => served.keys.filter(suit).map((key) => [key.selector, described(key)]);
const varies = (key) => key.repeats && key.distinct > 1;
const namesGroups = (key) => key.values.length > 1;
const byFewest = (a, b) => a.distinct - b.distinct;
served.keys.sort(byFewest);

function corpora() {
  const boxes = served.corpora.map(({ name }) => html("input", { type: "checkbox", value: name }));
  const get = () => {
    const chosen = boxes.filter((box) => box.checked).map((box) => box.value);
    return chosen.length < boxes.length ? chosen : [];
  };
  const set = (names = []) => {
    for (const box of boxes) box.checked = !names.length || names.includes(box.value);
  };
  const only = (names) => () => {
    set(names);
    changed(boxes[0]);
  };
  const labels = boxes.map((box) => html("label", {}, box, html("bdi", {}, box.value)));
  const links = [link("All", only([])), link("Only the first", only([boxes[0].value]))];
  const shortcuts = boxes.length > 4 && html("div", { class: "row" }, links);
  const element = html("div", { class: "boxes", role: "group", "aria-label": "Corpora" });
  fill(element, labels, shortcuts);
  // With none, there would be nothing to ask about.
  element.addEventListener("click", (event) => {
    if (boxes.includes(event.target) && !boxes.some((box) => box.checked)) event.preventDefault();
  });
  return { input: element, element, get, set };
}

function merges() {
  const typed = lines(2);
  const get = () =>
    typed
      .get()
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
  return { ...typed, get, set: (values = []) => typed.set(values.join("\n")) };
}

const groupsFound = html("p", { class: "aside", id: "groups" });
const unit = served.documents || (served.corpora.some((each) => each.documents) && "# newdoc");
const controlSelect = (isFurther) =>
  keySelect([["", isFurther ? "Nothing else" : "Nothing"], ...keysThat(namesGroups)]);

export const groupingFields = {
  corpora: field("corpora", "", corpora()),
  by: field(
    "by",
    "--by",
    keySelect([["", hasSeveral ? "The corpora" : "Nothing"], ...keysThat(namesGroups)]),
    groupsFound,
  ),
  where: field("where", "--where", filters()),
  against: field("against", "--against", select([["", ""]])),
  control: field("control", "--control", several(controlSelect, "Also hold fixed")),
  trend: field("trend", "--trend", keySelect([["", "Nothing"], ...keysThat((k) => k.isNumber)])),
  merge: field("merge", "--merge", merges()),
  documents: field(
    "documents",
    "--documents",
    keySelect([
      ["", unit ? `As marked by ${unit}` : "Blocks, since no documents are marked"],
      ["none", "Each sentence by itself"],
      ...keysThat((key) => varies(key) && key.selector !== "newdoc"),
    ]),
  ),
  pair_by: field("pair_by", "--pair-by", keySelect([["", "Nothing"], ...keysThat(varies)])),
};

const { against, by, merge } = groupingFields;
const nextSignal = latest();
let shownFor = null;

/** Lists the groups that the question makes. The server readies them meanwhile. */
export async function showGroups(question) {
  const { kind, corpora, by, where, merge, documents, pair_by } = question;
  const asked = { kind, corpora, by, where, merge, documents, pair_by };
  if (JSON.stringify(asked) === shownFor) return;
  shownFor = JSON.stringify(asked);
  try {
    offer(await post("groups", { question: asked }, nextSignal()), Boolean(by || where || merge));
  } catch (error) {
    if (!wasCancelled(error)) fill(groupsFound, error.message);
  }
}

function offer(groups, areMade) {
  const names = groups.map((group) => group.name);
  const some = groups
    .slice(0, MOST_GROUPS_SAID)
    .map(({ name, sentences }, place) => [
      place > 0 && ", ",
      html("bdi", {}, name),
      ` ${number(sentences)}`,
    ]);
  const rest = groups.length - some.length;
  fill(
    groupsFound,
    areMade && ["Sentences: ", some, rest > 0 && `, and ${counted(rest, "more group")}`, "."],
  );

  const chosen = against.get();
  const usual = by.get() && names.length > 2 ? "Each against the rest" : `The first, ${names[0]}`;
  fill(against.input, optionsOf([["", usual], ...names.map((name) => [name, name])]));
  against.set(chosen);
  against.element.classList.toggle("idle", names.length < 2 && !chosen);
  if (!merge.get().length) {
    merge.input.placeholder = `some=${names.slice(0, 2).join(",")}\nothers=*`;
  }
}

// The names of other groups mean nothing among the new ones.
for (const { element } of [by, groupingFields.corpora]) {
  element.addEventListener("input", () => {
    against.set("");
    merge.set([]);
  });
}
// A part of an id may mean something in only some of the corpora.
for (const each of [by, groupingFields.trend]) {
  each.element.addEventListener("input", () => {
    const having = served.keys.find((key) => key.selector === each.get())?.corpora;
    if (having?.length < served.corpora.length) groupingFields.corpora.set(having);
  });
}
merge.element.addEventListener("input", () => against.set(""));
