// Puts the page together. The address holds the question, so links and the Back button just work.
import { FIELDS, fragmentOf, keysOf, questionIn } from "app/address.js";
import { answer, cancel, clear, ID } from "app/answering.js";
import { builderOpener } from "app/builder.js";
import { counted } from "app/fields.js";
import {
  beside,
  focusRequest,
  helpers,
  lookAhead,
  read,
  ready,
  showForm,
  write,
} from "app/form.js";
import { examplesOpener, showExamples, syntaxOpener } from "app/help.js";
import { keptOpener } from "app/kept.js";
import { served } from "app/server.js";
import { byId, fill, html } from "components/dom.js";
import "components/paper.js";
import { forget, get, update, watch } from "components/state.js";

const MOST_NAMES = 4;
const KEYS = /Mac/.test(navigator.platform) ? "⌘+Enter" : "Ctrl+Enter";
const HINT = matchMedia("(hover: none)").matches ? "" : `or ${KEYS}`;
let asked = null;

function ask(question) {
  const whole = { kind: "count", ...question };
  const isSame = asked !== null && fragmentOf(whole) === fragmentOf(questionIn(get));
  update({ ...keysOf(whole), at: null });
  forget(ID);
  if (isSame) follow();
}

function follow() {
  const question = questionIn(get);
  // Writing the form anew would move the cursor, and the focus with it.
  if (!question || fragmentOf(question) !== fragmentOf(read())) write(question ?? served.start);
  asked = question && fragmentOf(read());
  showWhetherChanged();
  if (question) return answer(read(), ask);
  clear();
  showExamples(ask, false);
  focusRequest();
  const by = served.examples.find((each) => each.question.by)?.question.by;
  lookAhead().then(() => by && !asked && !read().request && ready({ by }));
}

function showWhetherChanged() {
  const isChanged = asked !== null && asked !== fragmentOf(read());
  fill(beside, isChanged ? "The form has changed since you asked." : HINT);
}

function about({ corpora }) {
  const sum = (name) => corpora.reduce((total, corpus) => total + corpus[name], 0);
  const names = corpora.map(({ name }, place) => [place > 0 && ", ", html("bdi", {}, name)]);
  const sizes = [counted(sum("tokens"), "token"), counted(sum("sentences"), "sentence")];
  if (corpora.every((corpus) => corpus.documents))
    sizes.push(counted(sum("documents"), "document"));
  const title = corpora.length > MOST_NAMES ? `${corpora.length} corpora` : names;
  return [html("b", {}, title), ` · ${sizes.join(", ")}`];
}

fill(byId("about"), about(served));
byId("top").append(keptOpener(ask));
fill(helpers, examplesOpener(ask), builderOpener(ask), syntaxOpener());
showForm(ask, showWhetherChanged);
write(served.start);
addEventListener("keydown", (event) => event.key === "Escape" && cancel());
watch(FIELDS, follow);
