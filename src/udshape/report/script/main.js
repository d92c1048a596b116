// Puts the parts on the page, and goes to the one that the address is about.
import { data } from "report/data.js";
import { byId, goTo, link } from "report/dom.js";
import { showDrawer } from "report/drawer.js";
import { showOverview } from "report/overview.js";
import { showPair } from "report/pair.js";
import { showQuestions } from "report/questions.js";
import { showSentences } from "report/sentence-panel.js";
import { get } from "report/state.js";

byId("waiting").remove();
showOverview(byId("overview"));
if (data.pairs.length) showPair(byId("pair"));
const questions = showQuestions(byId("pair"));
showSentences(byId("sentences"));
showDrawer(byId("drawer"));
document.querySelector("footer").append(`Made by ${data.madeBy}.`);

const parts = [
  ...(data.pairs.length ? [["pair", "Pair and constructions"]] : []),
  ...questions,
  ["sentences", "Map and search"],
];
document.querySelector("nav").append(...parts.map(([id, name]) => link(name, () => goTo(id))));

const subject = document.querySelector(".open") ?? (get("pair") && byId("pair"));
if (subject) subject.scrollIntoView();

// Paper cannot be clicked, so it gets the explanations unfolded.
addEventListener("beforeprint", () => {
  const folded = [...document.querySelectorAll("details:not([open])")];
  for (const details of folded) details.open = true;
  const fold = () => {
    for (const details of folded) details.open = false;
  };
  addEventListener("afterprint", fold, { once: true });
});
