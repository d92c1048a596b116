// Paper cannot be clicked, so it gets every row and every explanation.
import { get, preview } from "components/state.js";

export const PAPER = "paper"; // the key that a part watches, to be drawn anew for printing
export const PAPER_WIDTH = 670; // pixels: A4 or Letter, within the margins

export const isOnPaper = () => Boolean(get(PAPER));

let unfolded = [];

addEventListener("beforeprint", () => {
  preview({ [PAPER]: 1 });
  unfolded = [...document.querySelectorAll("details:not([open])")];
  for (const details of unfolded) details.open = true;
});

addEventListener("afterprint", () => {
  for (const details of unfolded) details.open = false;
  preview({ [PAPER]: null });
});
