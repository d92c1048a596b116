"""Using the report's page through Playwright, and text that is hard to show in it."""

import csv
import io
import re
from xml.etree import ElementTree

from helpers import ROOT

AXE = ROOT / "node_modules/axe-core/axe.min.js"
DESKTOP = {"viewport": {"width": 1280, "height": 900}}
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
OBJECTS = "pattern { V -[obj]-> O }"
MARKUP = '</script><img src=x onerror=alert(1)>"&amp;<!--'
TEX = r"\input{x}%$#_^^5c~&\&[|"
FORMULA = "=1+1"
ARABIC = ["BBC", "قالت", "إن", "الولد", "ذهب", "."]
HEBREW_FIRST = ["שלום", "means", "peace", "and", "also", "hello"]
JAPANESE = ["猫", "が", "眠る"]
WRITTEN = re.sub(
    r"(?m)^\d.*",
    lambda row: row[0].replace(" ", "\t"),
    """\
# newdoc id = d
# email = someone@example.org
# sent_id = en
# text = I don't.
1 I I PRON _ Case=Nom 2 nsubj _ _
2 do do AUX _ _ 0 root _ SpaceAfter=No
3 n't not PART _ _ 2 advmod _ SpaceAfter=No
4 . . PUNCT _ _ 2 punct _ _

# sent_id = fr
# text = L'homme du café.
1 L' le DET _ _ 2 det _ SpaceAfter=No
2 homme homme NOUN _ _ 0 root _ _
3-4 du _ _ _ _ _ _ _ _
3 de de ADP _ _ 5 case _ _
4 le le DET _ _ 5 det _ _
5 café café NOUN _ _ 2 nmod _ SpaceAfter=No
6 . . PUNCT _ _ 2 punct _ _

# sent_id = mixed
# text = İstanbul, Straße went كَتَبَ कताब
1 İstanbul İstanbul PROPN _ _ 0 root _ SpaceAfter=No
2 , , PUNCT _ _ 1 punct _ _
3 Straße Straße NOUN _ _ 1 dep _ _
4 went go VERB _ _ 1 dep _ _
5 كَتَبَ _ VERB _ _ 1 dep _ _
6 कताब _ X _ _ 1 dep _ _

""",
)
# What is typed, and what it marks.
SEARCHES = {"don't": "don't", "don’t": "don't", "l'homme": "L'homme", "du": "du", "de": "du"}
SEARCHES |= {
    "cafe": "café",
    "istanbul": "İstanbul",
    "STRASSE": "Straße",
    "كتب": "كَتَبَ",
    "go": "went",
}


def download(page, part, label):
    # Chromium silently drops an eleventh download within a second, and a fast machine gets there.
    page.wait_for_timeout(150)
    with page.expect_download() as started:
        page.locator(part).get_by_text(label, exact=True).first.click()
    assert re.fullmatch(r"[\w-]+\.\w+", started.value.suggested_filename)
    return started.value


def saved(page, part, label):
    return download(page, part, label).path().read_text()


def saved_rows(page, part):
    return list(csv.DictReader(io.StringIO(saved(page, part, "CSV"))))


def saved_texts(page, part):
    figure = ElementTree.fromstring(saved(page, part, "SVG"))
    kinds = {element.tag.partition("}")[2] for element in figure.iter()}
    assert kinds <= {"svg", "g", "path", "rect", "text", "title"}
    return [text.text for text in figure.iterfind(".//{*}text")]


def pixel_of(page, sentence_id):
    return page.evaluate(
        """async (id) => {
          const { sentences } = await import("report/sentences.js");
          const { projection } = await import("report/map-view.js");
          const { clientWidth: width, clientHeight: height } = document.getElementById("map");
          const [x, y] = projection({ width, height })(sentences.find((s) => s.id === id).point);
          return { x, y };
        }""",
        sentence_id,
    )


def settle(page):
    """Wait until trees, tables and the map have been fitted and drawn."""
    page.evaluate("async () => { for (const _ of 'abc') await new Promise(requestAnimationFrame) }")


def painted(page):
    settle(page)
    return page.evaluate("document.getElementById('map').toDataURL()")


def on_paper(page):
    """As a browser lays the page out for A4, within its margins."""
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 673, "height": 1000})
    settle(page)


def search(page, query, field="Best guess"):
    page.get_by_label("Where to search").select_option(label=field)
    page.locator("[name=q]").fill(query)
    return int(page.locator("#status b").inner_text().split()[0].replace(",", ""))


def open_tree(page, query):
    search(page, query)
    page.locator("#results li button").first.click()
    return page.locator("#drawer")


# Each number that is split between lines, cut by a box around it, off the screen, or hidden.
FAULTY_NUMBERS = r"""() => {
  const faults = [];
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const isCutBy = (box, frame) => box.left < frame.left - 1 || box.right > frame.right + 1;
  while (texts.nextNode()) {
    const { data: text, parentElement: parent } = texts.currentNode;
    // Users' words and ids, and code, may break anywhere.
    if (parent.closest("script, title, select, .long, code, .sentence, [hidden]")) continue;
    if (!parent.closest("td, th") && parent.closest("bdi, .controls")) continue;
    for (const { 0: number, index } of text.matchAll(/(?<![\w.-])[-−+]?\d(\d|[.,]\d)*(?!\w)/g)) {
      const range = new Range();
      range.setStart(texts.currentNode, index);
      range.setEnd(texts.currentNode, index + number.length);
      const [boxes, box] = [[...range.getClientRects()], range.getBoundingClientRect()];
      const said = (fault) => faults.push(`${number} is ${fault} in ${parent.closest("[id]")?.id}`);
      if (!boxes.length) {
        if (parent.closest("td")) said("hidden");
        continue;
      }
      if (boxes.some(({ top }) => top >= boxes[0].bottom - 2)) said("split");
      if (isCutBy(box, { left: 0, right: document.documentElement.clientWidth })) said("off");
      for (let frame = parent; frame; frame = frame.parentElement) {
        const clips = getComputedStyle(frame).overflowX !== "visible" || frame.matches("td");
        if (clips && isCutBy(box, frame.getBoundingClientRect())) said("cut");
      }
    }
  }
  return faults;
}"""

# Each of the library's figures that did not load, is shown too small, or loses a label at its edge.
FAULTY_PICTURES = """() => [...document.querySelectorAll(".picture img")].flatMap((image) => {
  if (!image.naturalWidth) return [`${image.alt} did not load`];
  if (image.width < 0.6 * image.naturalWidth) return [`${image.alt} is too small`];
  const text = decodeURIComponent(image.currentSrc.replace(/^[^,]*,/, ""));
  const drawn = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  drawn.querySelector("style").remove();
  document.body.append(drawn);
  const frame = drawn.getBoundingClientRect();
  const cut = [...drawn.querySelectorAll("text")].filter((label) => {
    const { left, right } = label.getBoundingClientRect();
    return left < frame.left - 1 || right > frame.right + 1;
  });
  drawn.remove();
  return cut.map((label) => label.textContent);
})"""
