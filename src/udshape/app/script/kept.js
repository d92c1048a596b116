// The answers that are kept for a report. The server holds them, so they outlast a reload.
import { opener, openPanel } from "app/panel.js";
import { call, download, post } from "app/server.js";
import { aside, button, fill, html, note } from "components/dom.js";

const TITLE = "Your report";
const label = html("span", {});
let kept = [];

function remember(list) {
  kept = list;
  fill(label, `Report (${kept.length})`);
}

remember(await call("GET", "kept"));

export async function keep(question, signal) {
  remember(await post("kept", { question }, signal));
}

function showKept(ask) {
  const faults = html("div", { role: "alert" });
  const trying = (action) => () => action().catch((error) => fill(faults, note(error.message)));
  // A new title is sent as its box is left, which may be by the click that saves the report.
  let renamed = Promise.resolve();

  function item({ id, title, question }) {
    const input = html("input", {
      type: "text",
      value: title,
      "aria-label": "Title in the report",
    });
    const rename = async () => remember(await call("PUT", `kept/${id}`, { title: input.value }));
    input.addEventListener("change", () => {
      renamed = trying(rename)();
    });
    const drop = async () => {
      remember(await call("DELETE", `kept/${id}`));
      showKept(ask);
    };
    const buttons = [button("Open", () => ask(question)), button("Drop", trying(drop))];
    const request = question.request && html("code", {}, question.request);
    return html("li", {}, html("div", { class: "beside" }, input, buttons), request);
  }

  const save = async () => {
    await renamed;
    await download("report", {}, "udshape-answers.html");
  };
  const content = kept.length
    ? [
        html("ol", { class: "kept" }, kept.map(item)),
        button("Save the report", trying(save), { class: "primary" }),
        aside(
          "It is one file that opens without udshape. It holds some sentences of each answer, ",
          "without their comments. Save it before you stop udshape serve, which forgets this list.",
        ),
        faults,
      ]
    : aside("Ask a question, and press “Keep for the report” beside its answer.");
  openPanel(TITLE, content);
}

export const keptOpener = (ask) => opener(label, TITLE, () => showKept(ask));
