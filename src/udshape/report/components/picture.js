// A figure that the library has drawn. It is an image, so nothing in it can run.
import { html, scrolling, tools } from "components/dom.js";
import { saveButton } from "components/saving.js";

const PHONE = "screen and (max-width: 32rem)";
const [LEAST_SHRUNK, NARROWEST_SCREEN] = [0.6, 288];

const addressOf = ({ svg }) => `data:image/svg+xml,${encodeURIComponent(svg)}`;
const sizeOf = ({ width, height }) => ({ width, height });

/** `name` is that of the saved file. */
export function picture({ wide, narrow }, name) {
  const alt = `Figure: ${name}. The table below has its numbers.`;
  const image = html("img", { src: addressOf(wide), alt, ...sizeOf(wide) });
  const forPhones =
    narrow && html("source", { media: PHONE, srcset: addressOf(narrow), ...sizeOf(narrow) });
  const drawn = html("picture", {}, forPhones, image);
  // It shrinks as far as it stays legible, and then scrolls.
  const legible = LEAST_SHRUNK * (narrow ?? wide).width;
  image.style.setProperty("--legible", `${Math.ceil(legible)}px`);
  return html(
    "figure",
    { class: "picture" },
    tools(saveButton("SVG", name, "svg", () => wide.svg)),
    legible > NARROWEST_SCREEN ? scrolling(name, drawn) : drawn,
  );
}
