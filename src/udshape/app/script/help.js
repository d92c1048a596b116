// Where to start: examples to ask, the syntax of requests, and the labels that the corpora use.
import { counted, number } from "app/fields.js";
import { insert, sentencesChosen } from "app/form.js";
import { opener, openPanel } from "app/panel.js";
import { served } from "app/server.js";
import { aside, button, html, note } from "components/dom.js";

const [EXAMPLES, SYNTAX] = ["Start from an example", "Syntax and labels"];
const CLAUSES = [
  ["pattern { A; B }", "Finds words that fit all the clauses. You choose their names."],
  ["without { A }", "After a pattern, drops the matches that also fit this."],
  ["X [upos=NOUN|PRON, Case=Acc]", "X is a noun or a pronoun, in the accusative."],
  ['X [lemma="be"]', "X has this lemma. With form, it is spelt just so."],
  ["X [form=/.*ing/i]", "The whole form fits a regular expression."],
  ["X [upos<>VERB], X [!Case]", "X is no verb. X has no case."],
  ["X -[obj]-> Y", "Y depends on X by this relation."],
  ["X -[1=nsubj]-> Y", "The same, with subtypes such as nsubj:pass."],
  ["X -[det]-> *", "X has such a dependent."],
  ["X -> Y, X ->> Y", "Y depends on X in any way. Y is anywhere below X."],
  ["X < Y, X << Y", "X comes just before Y. X comes anywhere before Y."],
  ["X.Number = Y.Number", "The two agree. With <> they do not."],
  ["length(X,Y) > 3", "They are more than three words apart."],
  ["proj_size(X) > 5", "X's phrase has more than five words."],
];

function example({ title, question }, ask) {
  const { request, whether, key, predictors } = question;
  const written = [
    request,
    whether && `whether ${whether}`,
    (key ?? predictors) && `by ${key ?? predictors}`,
  ];
  const chosen = () => {
    const { by, merge, against, ...kept } = sentencesChosen();
    ask({ ...(question.by || question.trend ? kept : sentencesChosen()), ...question });
  };
  const code = html("code", {}, written.filter(Boolean).join("\n"));
  return html("li", {}, button([html("span", {}, title), request && code], chosen));
}

export function showExamples(ask, takesFocus = true) {
  const ready = served.ready.map(([request, about]) => {
    const title = [html("b", {}, request.replaceAll("_", " ")), about && html("span", {}, about)];
    return html(
      "li",
      {},
      button(title, () => ask({ ...sentencesChosen(), request })),
    );
  });
  const content = [
    aside("Each fills in the form and asks. Then change what you like."),
    html(
      "ul",
      { class: "examples" },
      served.examples.map((each) => example(each, ask)),
    ),
    ready.length > 0 &&
      html(
        "details",
        {},
        html("summary", {}, `${ready.length} ready-made requests, such as passives`),
        html("ul", { class: "examples ready" }, ready),
      ),
    served.notices.length > 0 && [
      html("h3", {}, "When the files were read"),
      served.notices.map(note),
    ],
  ];
  openPanel(EXAMPLES, content, takesFocus);
}

function label({ label, words, clause, meaning }) {
  const whole = clause.startsWith("[") ? `pattern { X ${clause} }` : `pattern { H ${clause} D }`;
  const title = [meaning, counted(words, "word")].filter(Boolean).join(", ");
  const content = [html("bdi", {}, label), " ", html("span", { class: "aside" }, number(words))];
  return button(content, () => insert(clause, whole), { title });
}

function showSyntax() {
  const clauses = CLAUSES.map(([clause, meaning]) => [
    html("dt", {}, html("code", {}, clause)),
    html("dd", {}, meaning),
  ]);
  const lists = served.labels.map(({ title, labels }, place) =>
    html(
      "details",
      { class: "labels", open: place < 2 ? "" : null },
      html("summary", {}, title),
      html("div", {}, labels.map(label)),
    ),
  );
  openPanel(SYNTAX, [
    html("dl", { class: "syntax" }, clauses),
    lists.length > 0 && html("h3", {}, "The labels in your corpora"),
    lists.length > 0 && aside("Each has its number of words. Click one to put it in the request."),
    lists,
  ]);
}

export const examplesOpener = (ask) => opener("Examples", EXAMPLES, () => showExamples(ask));
export const syntaxOpener = () => opener("Syntax and labels", SYNTAX, showSyntax);
