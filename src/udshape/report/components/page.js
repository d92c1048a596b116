// What every offline page does: it unpacks its data, and shows its answers under a list of parts.
import { answerView } from "components/answer.js";
import { byId, link } from "components/dom.js";
import { followAddress, goTo } from "components/place.js";

export async function unpacked() {
  const text = atob(byId("data").textContent);
  const bytes = new Uint8Array(text.length);
  for (let place = 0; place < text.length; place++) bytes[place] = text.charCodeAt(place);
  const unzipped = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return await new Response(unzipped).json();
}

/** The list of parts names those `before` and `after` the answers too, each by its id and title. */
export function showAnswers(answers, { before = [], after = [] } = {}) {
  const views = answers.map((answer, place) =>
    answerView(answer, { id: answer.id ?? `answer-${place + 1}` }),
  );
  document.querySelector("footer").before(...views);
  const parts = [...before, ...views.map(({ id }, place) => [id, answers[place].title]), ...after];
  document.querySelector("nav").append(...parts.map(([id, title]) => link(title, () => goTo(id))));
  byId("waiting").remove();
  followAddress();
}
