// The chosen sentence's tree, at the foot of the window.
import { toggle } from "components/controls.js";
import { button, byId, fill, heading } from "components/dom.js";
import { goTo, onceLaidOut } from "components/place.js";
import { get, getNumbers, refocus, update, watch } from "components/state.js";
import { treeCards } from "components/tree-card.js";
import { data } from "report/data.js";
import { currentPair, currentSelection, SELECTION_KEYS } from "report/selection.js";
import { sentences, sentencesAt, versionsOf } from "report/sentences.js";

const WHOLE_WINDOW = "tree-window";

let opener = null; // the control that gets the focus back

export const currentSentence = () => sentences[getNumbers("tree")[0]];

export function openTree(sentence) {
  opener = document.activeElement.dataset.key;
  update({ tree: sentence.number });
  byId("drawer").focus({ preventScroll: true });
}

function close() {
  const hadFocus = byId("drawer").contains(document.activeElement);
  update({ tree: null, [WHOLE_WINDOW]: null });
  if (hadFocus) refocus(opener ?? "map");
  opener = null;
}

/** Tab goes round within the drawer, since the next control may be pages away. Escape leaves. */
function keepFocus(event) {
  const controls = [...event.currentTarget.querySelectorAll("button, input, summary, [tabindex]")];
  const [first, last] = [controls[0], controls.at(-1)];
  const ends = event.shiftKey ? [first, event.currentTarget] : [last];
  if (event.key !== "Tab" || !ends.includes(event.target)) return;
  event.preventDefault();
  (event.shiftKey ? last : first).focus();
}

export function showDrawer(drawer) {
  addEventListener("keydown", (event) => event.key === "Escape" && !drawer.hidden && close());
  drawer.addEventListener("keydown", keepFocus);
  watch([WHOLE_WINDOW], () => drawer.classList.toggle("whole", Boolean(get(WHOLE_WINDOW))));
  watch(["tree", ...SELECTION_KEYS], () => {
    const sentence = currentSentence();
    drawer.hidden = !sentence;
    if (!sentence) return fill(drawer);
    const pair = [currentPair(), ...data.pairs].find((each) => each?.otherVersionOf.has(sentence));
    const nAlike = sentencesAt[sentence.point]?.length;
    const listAlike = () => goTo("sentences", { point: sentence.point, listed: null });
    fill(
      drawer,
      heading(
        "h2",
        "Tree",
        nAlike > 1 && button(`List all ${nAlike} of this shape`, listAlike),
        toggle(WHOLE_WINDOW, "Whole window"),
        button("Close", close, { "data-key": "close" }),
      ),
      treeCards(versionsOf(sentence, pair), currentSelection().marksIn),
    );
    onceLaidOut(() => showMarkedWord(drawer));
  });
}

/** In a long tree it may stand on a late line. */
function showMarkedWord(drawer) {
  drawer.scrollTop = 0;
  const word = drawer.querySelector("[data-is=word][font-weight=bold]");
  const below = (word?.getBoundingClientRect().bottom ?? 0) - innerHeight;
  if (below > 0) drawer.scrollTop = below + drawer.clientHeight / 3;
}
