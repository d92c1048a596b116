// Matches in their sentences. Each opens its tree.
import { aside, button, fill, html, notice, tools } from "components/dom.js";
import { isOnPaper, PAPER } from "components/paper.js";
import { csvButton, saveButton } from "components/saving.js";
import { Sentence, sentenceRecord } from "components/sentence.js";
import { sentenceText } from "components/sentence-text.js";
import { get, update, watch } from "components/state.js";
import { opener, openRowOf } from "components/table.js";
import { marksOn, treeCards } from "components/tree-card.js";
import { asConllu } from "components/tree-formats.js";
import { whole } from "components/wording.js";

const MORE_LINES = 30;

/** Each line with its `sentence` and, where it has one, the `gold` version of that. */
function linesOf({ sentences, lines }) {
  const made = [];
  const sentenceAt = (place) => {
    made[place] ??= new Sentence(sentences[place]);
    return made[place];
  };
  return lines.map((line) => ({
    ...line,
    sentence: sentenceAt(line.sentence),
    gold: line.gold && { ...line.gold, sentence: sentenceAt(line.gold.sentence) },
  }));
}

/**
 * `name` is for the files that it saves. While the concordance `hasMore`, `more(start)` gives the
 * next part of it. `onWord` is that of its trees.
 */
export function concordanceView(concordance, { id, name, more, onWord, firstLines = 6 }) {
  const [lineKey, rowsKey] = [`line-${id}`, `rows-${id}`];
  const [lines, list] = [linesOf(concordance), html("div")];
  let hasMore = concordance.hasMore && more;

  async function showMore(nShown) {
    if (hasMore && lines.length < nShown + MORE_LINES) {
      hasMore = false; // so that a second click asks for nothing twice
      try {
        const next = await more(lines.length);
        lines.push(...linesOf(next));
        hasMore = next.hasMore;
      } catch (error) {
        hasMore = true;
        return list.append(notice(error.message));
      }
    }
    if (get(rowsKey) === `${nShown + MORE_LINES}`) draw();
    else update({ [rowsKey]: nShown + MORE_LINES });
  }

  function item(line, place) {
    const open = opener(lineText(line), id, lineKey, place + 1);
    if (get(lineKey) !== `${place + 1}`) return html("li", {}, open);
    return [
      html("li", { id: openRowOf(id), class: "open" }, open),
      html("li", { class: "opened" }, trees(line, onWord)),
    ];
  }

  function draw() {
    const asked = [rowsKey, lineKey].map((key) => Number(get(key)) || 0);
    const shown = isOnPaper() ? lines : lines.slice(0, Math.max(firstLines, ...asked));
    const next = () => showMore(shown.length);
    fill(
      list,
      html("ol", { class: "lines" }, shown.map(item)),
      (shown.length < lines.length || hasMore) &&
        aside(
          `The first ${whole(shown.length)}. `,
          button("Show more", next, { class: "controls", "data-key": rowsKey }),
        ),
    );
  }

  // A list of one would only cost a click.
  if (lines.length === 1 && !hasMore)
    return html("div", { id }, aside(concordance.summary), trees(lines[0], onWord));

  const top = html(
    "div",
    { class: "row heading" },
    aside(concordance.summary),
    lines.length > 0 && saving(lines, name),
  );
  const view = html("div", { id, class: "concordance" }, top, list);
  watch([lineKey, rowsKey, PAPER], draw, view);
  return view;
}

function lineText({ sentence, words, labels }) {
  const facts = [sentence.corpusName, sentence.id, ...labels.map((label) => label.join(": "))];
  const about = facts.map((fact, place) => [place > 0 && " · ", html("bdi", {}, fact)]);
  return [
    html("span", { class: "aside" }, about),
    sentenceText(sentence, sentence.placesOf(words)),
  ];
}

function trees(line, onWord) {
  const versions = line.gold ? [line.gold, line] : [line];
  const marks = new Map(
    versions.map(({ sentence, words }) => [sentence, marksOn(sentence, words)]),
  );
  return treeCards([...marks.keys()], (sentence) => marks.get(sentence), onWord);
}

function saving(lines, name) {
  const record = ({ sentence, words, labels }) => ({
    ...sentenceRecord(sentence),
    words: words.join(" "),
    match: words.map((id) => sentence.rows[id - 1].form).join(" "),
    ...Object.fromEntries(labels),
  });
  const sentences = () => [
    ...new Map(lines.map(({ sentence }) => [keyOf(sentence), sentence])).values(),
  ];
  return tools(
    csvButton(name, () => lines.map(record)),
    saveButton("CoNLL-U", name, "conllu", () => asConllu(sentences())),
  );
}

const keyOf = ({ corpusName, path, line, id }) => JSON.stringify([corpusName, path, line, id]);
