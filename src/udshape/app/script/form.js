// The form in which a question is written.
import { questionInText } from "app/address.js";
import {
  changed,
  chooser,
  clearMistake,
  counted,
  field,
  lines,
  selectOrType,
  showMistake,
  text,
} from "app/fields.js";
import { groupingFields, showGroups } from "app/grouping.js";
import { latest, post, served, wasCancelled } from "app/server.js";
import { byId, fill, html } from "components/dom.js";

const KINDS = {
  count: ["Count", "How often does something occur, and do the corpora or groups differ?"],
  variation: ["Variation", "What decides between two forms? The request must find both."],
  collocations: ["Collocations", "Which words prefer a form, fill a slot, or go together?"],
  sketch: ["Word sketch", "Which heads and dependents are typical of one word?"],
  profile: ["Profile", "In which of 30 usual features do the corpora or groups differ?"],
};
const LABELS = {
  request: "Request",
  lemma: "Lemma",
  whether: "Ask of each match whether",
  key: "Count apart by",
  predictors: "Possible causes",
  group: "Allow for the habits of each",
  per: "Give the rate per 100",
  corpora: "Corpora",
  by: "Compare",
  where: "Keep the sentences where",
  against: "Set the others against",
  control: "Hold fixed",
  trend: "Look for a trend along",
  merge: "Join groups, one new group a line",
  documents: "Take as documents",
  pair_by: "Pair documents by",
};
const OWN_LABELS = {
  variation: { whether: "One of the two forms", by: "Make groups of" },
  collocations: {
    key: "Words to list, one or two",
    whether: "One of two forms, if any",
    by: "Take apart by",
  },
  sketch: { by: "Take apart by" },
};
const TOTALS = [
  ["", "Words"],
  ["sentences", "Sentences"],
  ["matches", "Matches of this request, to get shares"],
];
// Where the files mark no documents, naming them matters to every test.
const DOCUMENTS = served.corpora.every((corpus) => corpus.documents) ? [] : ["documents"];
const FURTHER = ["merge", "documents", "pair_by"].filter((name) => !DOCUMENTS.includes(name));
const MILLISECONDS_OF_A_PAUSE = 450;

const form = byId("question");
const nextSignal = latest();
let known = { of: null, choices: null };
let pause = null;

/** What can be asked of the request's matches. It is looked up once for each request. */
function choices() {
  const { whether, key, predictors, group, per, ...question } = read();
  const of = JSON.stringify(question);
  if (known.of !== of) known = { of, choices: post("choices", { question }, nextSignal()) };
  return known.choices;
}

const listsOf =
  (name, further = () => []) =>
  async () => {
    if (!fields.request.get()) return "Write a request first. The choices come from its matches.";
    try {
      const lists = [...(await choices())[name], ...further()];
      return lists.length ? lists : "The request has no matches that differ in anything.";
    } catch (error) {
      return wasCancelled(error) ? "" : `The request has no choices yet. ${error.message}`;
    }
  };

function ofSentences(isPredictor) {
  const keys = served.keys.filter((key) => key.values.length > 1 && key.selector === key.key);
  const found = keys.map((key) => ({ text: key.expression, meaning: `The sentence's ${key.key}` }));
  const hasGroups = fields.by.get() || served.corpora.length > 1;
  if (isPredictor && hasGroups) found.unshift({ text: "corpus", meaning: "The corpus or group" });
  return found.length ? [{ title: "Sentence", choices: found }] : [];
}

async function predictors() {
  const lists = await listsOf("expressions", () => ofSentences(true))();
  return typeof lists === "string" ? lists : [...lists, ...(await choices()).answers];
}

const nMatches = html("span", { class: "aside", id: "n-matches" });
export const helpers = html("div", { class: "helpers" });
const keys = listsOf("expressions", ofSentences);
const fields = {
  request: field("request", "", lines(3, "such as pattern { V -[obj]-> O }")),
  lemma: field("lemma", "--lemma", text()),
  whether: field("whether", "--whether", chooser("a clause", "such as O << V", listsOf("clauses"))),
  key: field("key", "--key", chooser("a key", "such as O.upos", keys, true)),
  predictors: field(
    "predictors",
    "--predictor",
    chooser("a cause", "such as O.upos", predictors, true),
  ),
  group: field("group", "--group", chooser("a group", "such as V.lemma", keys)),
  per: field(
    "per",
    "--per",
    selectOrType(TOTALS, "Matches of another request", "such as pattern { V [upos=VERB] }"),
  ),
  ...groupingFields,
};
fields.request.label.after(nMatches);
fields.lemma.input.dir = "auto";

const radios = Object.keys(KINDS).map((value) =>
  html("input", { type: "radio", name: "kind", value }),
);
const purpose = html("p", { class: "aside" });
const more = html("details", { class: "more" }, html("summary", {}, "More options"));
export const beside = html("span", { class: "aside" });
const kind = () => radios.find((radio) => radio.checked).value;

/** With `whether`, a rate is always a share of the matches. */
const taken = () => served.fields[kind()].filter((name) => name !== "per" || !fields.whether.get());

/** Only the fields that the kind of question takes, and that are not blank. */
export function read() {
  const given = taken().map((name) => [name, fields[name].get()]);
  return { kind: kind(), ...Object.fromEntries(given.filter(([, value]) => value.length)) };
}

export function write(question) {
  for (const radio of radios) radio.checked = radio.value === (question.kind ?? "count");
  for (const name of served.fields[kind()]) fields[name].set(question[name]);
  showKind();
  clearMistakes();
  more.open ||= FURTHER.some((name) => question[name]?.length);
  fill(nMatches);
}

function clearMistakes() {
  for (const each of Object.values(fields)) clearMistake(each);
}

/** The choice of sentences, which a new request keeps. */
export function sentencesChosen() {
  const names = ["corpora", "by", "where", "merge", "against", "documents", "pair_by"];
  return Object.fromEntries(Object.entries(read()).filter(([name]) => names.includes(name)));
}

function showKind() {
  for (const [name, each] of Object.entries(fields)) {
    const isIdle = { corpora: served.corpora.length < 2, documents: served.documents }[name];
    each.element.hidden = !taken().includes(name) || Boolean(isIdle);
    fill(each.label, OWN_LABELS[kind()]?.[name] ?? LABELS[name]);
  }
  fill(purpose, KINDS[kind()][1]);
  fields.request.fit();
}

/** Tells whether the mistake has a field. With `goesThere`, it is selected for retyping. */
export function showAtField(error, goesThere = true) {
  const at = fields[error.field];
  if (!at || at.element.hidden) return false;
  const selection = showMistake(at, error, (request) => {
    at.set(request);
    at.input.focus();
    form.requestSubmit();
  });
  if (goesThere) {
    more.open ||= FURTHER.includes(error.field);
    const box = at.typed?.hidden === false ? at.typed : at.input;
    (at.mistake.querySelector("button") ?? box).focus();
    if (selection) box.setSelectionRange(...selection);
  }
  return true;
}

/** Fills in what follows from the form as it stands: its groups, and its number of matches. */
export async function lookAhead() {
  const question = read();
  await showGroups(question);
  // A request that is still being typed has no mistake yet.
  if (!/\}$|^\w+$/.test(question.request ?? "")) return;
  try {
    const found = await choices();
    if (read().request === question.request)
      fill(nMatches, counted(found.matches, "match", "matches"));
  } catch (error) {
    const isCurrent = read().request === question.request && question.request.endsWith("}");
    if (error.field === "request" && isCurrent) showAtField(error, false);
  }
}

/** While the user reads the examples, the server can make the groups that one of them needs. */
export function ready(question) {
  post("groups", { question }, nextSignal()).catch(() => {});
}

/** A question must not wait for what was only looked up in passing. */
export function stopLookingAhead() {
  clearTimeout(pause);
  const { choices } = known;
  nextSignal();
  choices?.catch(() => {
    if (known.choices === choices) known = { of: null, choices: null };
  });
}

/** Puts a clause at the cursor. In a blank box it becomes a whole request. */
export function insert(clause, whole) {
  const { input } = fields.request;
  if (fields.request.element.hidden) write({ ...sentencesChosen(), request: input.value });
  if (fields.request.get())
    input.setRangeText(clause, input.selectionStart, input.selectionEnd, "end");
  else fields.request.set(whole);
  changed(input);
  input.focus();
}

export const focusRequest = () => fields.request.input.focus({ preventScroll: true });

export function showForm(onAsk, onChange) {
  const tabs = radios.map((radio) =>
    html("label", {}, radio, html("span", {}, KINDS[radio.value][0])),
  );
  const elements = (names) => names.map((name) => fields[name].element);
  more.append(...elements(FURTHER));
  fill(
    form,
    html("div", { class: "kinds", role: "radiogroup", "aria-label": "Kind of question" }, tabs),
    purpose,
    elements(["request", "lemma"]),
    helpers,
    elements(["whether", "key", "per", "predictors", "group"]),
    html("hr"),
    elements(["corpora", "by", "against", "where", "control", "trend", ...DOCUMENTS]),
    more,
    html("div", { class: "asking" }, html("button", { type: "submit" }, "Ask"), beside),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    clearMistakes();
    onAsk(questionInText(read().request ?? "") ?? read());
  });
  form.addEventListener("keydown", (event) => {
    const isSent = event.ctrlKey || event.metaKey || event.target.matches("select, [type=radio]");
    if (event.key !== "Enter" || !isSent) return;
    event.preventDefault();
    form.requestSubmit();
  });
  form.addEventListener("input", (event) => {
    if ([...radios, fields.whether.input].includes(event.target)) showKind();
    if (event.target === fields.request.input) fill(nMatches);
    clearMistakes();
    clearTimeout(pause);
    pause = setTimeout(lookAhead, event.target.matches(".code") ? MILLISECONDS_OF_A_PAUSE : 0);
    onChange();
  });
}
