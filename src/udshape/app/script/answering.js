// Asking the question that the address holds, and showing what comes of it.
import { addressOf } from "app/address.js";
import { showBuilder } from "app/builder.js";
import { counted } from "app/fields.js";
import { lookAhead, showAtField, stopLookingAhead } from "app/form.js";
import { keep } from "app/kept.js";
import { closePanel } from "app/panel.js";
import { download, latest, post, wasCancelled } from "app/server.js";
import { answerView } from "components/answer.js";
import { concordanceView } from "components/concordance.js";
import { menu } from "components/controls.js";
import { aside, button, byId, fill, folded, heading, html, notice } from "components/dom.js";
import { get, watch } from "components/state.js";

export const ID = "found";
const [ORDER, ANSWER] = [`order-${ID}`, `only-${ID}`];
const ORDERS = [
  ["", "In random order"],
  ["text", "In the order of the text"],
  ["match", "Sorted by the match"],
  ["left", "Sorted by the words before"],
  ["right", "Sorted by the words after"],
];

const [frame, progress] = [byId("answer"), byId("progress")];
const nextSignal = latest();
let clock = null;

function setBusy(isBusy) {
  clearInterval(clock);
  frame.inert = isBusy;
  frame.setAttribute("aria-busy", isBusy);
  fill(progress);
  if (!isBusy) return;
  const [started, seconds] = [Date.now(), html("span", { "aria-hidden": "true" })];
  fill(progress, html("p", { class: "row" }, "Working…", seconds, button("Cancel", cancel)));
  clock = setInterval(() => {
    fill(seconds, counted(Math.round((Date.now() - started) / 1000), "second"));
    progress.scrollIntoView({ block: "nearest" });
  }, 1000);
}

export function cancel() {
  if (!frame.inert) return;
  const hadFocus = progress.contains(document.activeElement);
  clear();
  fill(progress, html("p", {}, "The question was cancelled."));
  if (hadFocus) byId("question").querySelector("[type=submit]").focus();
}

export function clear() {
  nextSignal();
  setBusy(false);
  fill(frame);
  document.title = "udshape";
}

/** `ask` is for the questions that this answer leads to. */
export async function answer(question, ask) {
  const signal = nextSignal();
  stopLookingAhead();
  setBusy(true);
  try {
    const found = await post("answer", { question }, signal);
    const hadFocus = byId("panel").contains(document.activeElement);
    setBusy(false);
    closePanel();
    fill(frame, viewOf(found, question, signal, ask));
    fill(progress, html("span", { class: "unheard" }, found.conclusion));
    document.title = `${found.title} – udshape`;
    if (hadFocus) frame.focus({ preventScroll: true });
  } catch (error) {
    if (wasCancelled(error)) return;
    clear();
    lookAhead();
    if (showAtField(error)) return;
    fill(progress, notice(error.message));
  }
  const { top } = byId("pane").getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) byId("pane").scrollIntoView();
}

function viewOf(found, question, signal, ask) {
  const onWord = (sentence, word) => showBuilder(ask, sentence, word);
  const lines = (where, start, order = "random") =>
    post("lines", { question, where, start, order }, signal);
  const matches = question.kind === "profile" ? null : concordance(found, question, lines, onWord);
  // The server does one thing at a time, and drawing is the slowest.
  const figure = Promise.resolve(matches?.ready).then(() => post("figure", { question }, signal));
  figure.then(lookAhead, () => {});
  const address = html(
    "div",
    { class: "command" },
    html("pre", {}, html("code", { id: "address" }, addressOf(question))),
    button("Copy", () => navigator.clipboard.writeText(addressOf(question))),
  );
  const lasts = aside(
    "It opens this answer while udshape serve runs. In a later run, paste it as the request.",
  );
  return answerView(found, {
    id: ID,
    sentencesOf: lines,
    onWord,
    figure,
    tools: busyButton("Keep for the report", () => keep(question), "Kept"),
    details: [
      html("div", { class: "address" }, folded("The address of this answer", [address, lasts])),
      matches?.part,
    ],
  });
}

/** It says when its work is under way, and when it has failed. Given a `done`, it works once. */
function busyButton(label, work, done = null) {
  const fault = html("span", { role: "alert", class: "fault" });
  const made = button(label, async () => {
    if (made.getAttribute("aria-disabled") === "true") return;
    made.setAttribute("aria-disabled", "true");
    fill(made, "Working…");
    fill(fault);
    await work().catch((error) => fill(fault, error.message));
    const isDone = done && !fault.textContent;
    fill(made, isDone ? done : label);
    made.setAttribute("aria-disabled", `${Boolean(isDone)}`);
  });
  return [fault, made];
}

function concordance(found, question, lines, onWord) {
  const list = html("div", {}, aside("Finding the sentences…"));
  const afresh = { [`line-${ID}-matches`]: null, [`rows-${ID}-matches`]: null };
  const answers = [
    ["", "All matches"],
    ["yes", `Where ${question.whether}`],
    ["no", `Where not ${question.whether}`],
  ];
  const saveAll = () => download("matches", { question }, "udshape-matches.csv");
  const part = html(
    "div",
    { id: `${ID}-concordance`, class: "part" },
    heading("h3", "Concordance", busyButton("Save all matches", saveAll)),
    html(
      "div",
      { class: "row controls" },
      menu(ORDER, "The order of the matches", ORDERS, afresh),
      question.whether && menu(ANSWER, "Which matches to show", answers, afresh),
    ),
    list,
  );

  let ready = null;
  function draw() {
    const where = get(ANSWER) && question.whether ? { whether: get(ANSWER) === "yes" } : {};
    const order = get(ORDER) || "random";
    const more = (start) => lines(where, start, order);
    const options = {
      id: `${ID}-matches`,
      name: `${found.title} matches`,
      more,
      onWord,
      firstLines: 12,
    };
    const own = more(0).then(
      (first) => own === ready && fill(list, concordanceView(first, options)),
      (error) => own === ready && !wasCancelled(error) && fill(list, notice(error.message)),
    );
    ready = own;
  }

  watch([ORDER, ANSWER], draw, part);
  return { part, ready };
}
