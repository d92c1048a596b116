// A figure that the library has drawn. It is an image, so nothing in it can run.
import { html, tools } from "components/dom.js";
import { saveButton } from "components/saving.js";

const PHONE = "screen and (max-width: 32rem)";

const addressOf = ({ svg }) => `data:image/svg+xml,${encodeURIComponent(svg)}`;
const sizeOf = ({ width, height }) => ({ width, height });

/** `name` is that of the saved file. */
export function picture({ wide, narrow }, name) {
  const alt = `Figure: ${name}. The table below has its numbers.`;
  return html(
    "figure",
    { class: "picture" },
    tools(saveButton("SVG", name, "svg", () => wide.svg)),
    html(
      "picture",
      {},
      narrow && html("source", { media: PHONE, srcset: addressOf(narrow), ...sizeOf(narrow) }),
      html("img", { src: addressOf(wide), alt, ...sizeOf(wide) }),
    ),
  );
}
