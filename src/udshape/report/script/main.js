// Puts the parts on the page.
import { aside, byId, link } from "components/dom.js";
import { showAnswers } from "components/page.js";
import { goTo } from "components/place.js";
import { data } from "report/data.js";
import { showDrawer } from "report/drawer.js";
import { showOverview } from "report/overview.js";
import { showPair } from "report/pair.js";
import { showSentences } from "report/sentence-panel.js";

showOverview(byId("overview"));
if (data.pairs.length) showPair(byId("pair"));
showSentences(byId("sentences"));
showDrawer(byId("drawer"));
showAnswers(data.answers, {
  before: data.pairs.length ? [["pair", "Pair and constructions"]] : [],
  after: [["sentences", "Map and search"]],
});

// An address may lead straight to a section, past the warnings that hold for it too.
if (data.notices.length) {
  const warnings = data.notices.length > 1 ? "the warnings" : "the warning";
  for (const section of document.querySelectorAll("#pair, .question")) {
    const reminder = link(`${warnings} at the top of the page`, () => goTo("overview"));
    section.firstChild.after(aside("Read this with ", reminder, "."));
  }
}
