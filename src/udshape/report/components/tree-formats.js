// A tree as CoNLL-U, and as LaTeX for the package tikz-dependency.
import { directionOf } from "components/sentence-text.js";
import { levelsOf } from "components/tree-layout.js";

const oneLine = (text) => text.replace(/[\p{Cc}\u2028\u2029]/gu, " ");

const WITHHELD = "# These sentences have further comments, which the page does not hold.\n";
const collator = new Intl.Collator("en", { numeric: true });

/** In the order of their files, so that each document is marked once. */
export function asConllu(sentences) {
  const inOrder = sentences.toSorted(
    (a, b) =>
      collator.compare(a.corpusName, b.corpusName) ||
      collator.compare(a.path, b.path) ||
      a.line - b.line,
  );
  const uses = new Map();
  // A valid file has each id once, so one that comes again gains a number.
  const unique = (comment) => {
    uses.set(comment, (uses.get(comment) ?? 0) + 1);
    return uses.get(comment) > 1 ? `${comment}_${uses.get(comment)}` : comment;
  };
  const texts = inOrder.map((sentence, place) => {
    const mark = documentMark(sentence, inOrder[place - 1]);
    return mark + sentence.conllu.replace(/^# sent_id = .*/m, unique);
  });
  return (sentences.some((sentence) => sentence.hasWithheld) ? WITHHELD : "") + texts.join("");
}

/** A sentence in no document must not seem to belong to the one before it. */
function documentMark(sentence, previous) {
  const isSameText =
    previous?.corpusName === sentence.corpusName && previous.path === sentence.path;
  if (isSameText && previous.newdoc === sentence.newdoc) return "";
  if (sentence.newdoc) return `# newdoc id = ${oneLine(sentence.newdoc)}\n`;
  return previous?.newdoc ? "# newdoc\n" : "";
}

const TEX = {
  "\\": "\\textbackslash{}",
  "^": "\\textasciicircum{}",
  "~": "\\textasciitilde{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  "|": "\\textbar{}",
  "&": "\\symbol{38}", // within deptext, \& separates the words
  '"': "\\symbol{34}", // a shorthand under babel
  "-": "{-}", // two would become a dash
};

const tex = (text) =>
  oneLine(text).replace(/[\\^~<>|&"{}$#%_]|-(?=-)/g, (sign) => TEX[sign] ?? `\\${sign}`);

/** pdfLaTeX stops at a letter that it has no font for. With these lines it prints the code. */
function forPdfLatex(text) {
  const letters = [...new Set(oneLine(text).match(/[^\0-~]/gu))];
  const fallbacks = letters.map((letter) => {
    const name = `u8:\\detokenize{${letter}}\\endcsname`;
    const code = letter.codePointAt(0).toString(16).toUpperCase();
    return `\\ifcsname ${name}\\else\\expandafter\\def\\csname ${name}{\\fbox{\\tiny ${code}}}\\fi`;
  });
  const advice = "% For letters that pdfLaTeX lacks, use LuaLaTeX with a font that has them.";
  const encoding = "\\ifdefined\\Umathchar\\else\\fontencoding{T1}\\selectfont\\fi";
  return letters.length ? [advice, encoding, ...fallbacks].map((line) => `  ${line}`) : [];
}

export function asTikz(sentence, marks, different) {
  const { words, tags, relations, heads } = sentence;
  const order = directionOf(sentence) === "rtl" ? [...heads.keys()].reverse() : [...heads.keys()];
  const column = (word) => order.indexOf(word) + 1;
  // Braces keep a word that starts with [ from being read as an option.
  const row = (cell) => `    ${order.map((word) => `{${cell(word)}}`).join(" \\& ")} \\\\`;
  const form = (word) =>
    marks.words.includes(word) ? `\\textbf{${tex(words[word])}}` : tex(words[word]);

  const levels = levelsOf(heads);
  const arcs = heads.map((head, word) => {
    const styles = [
      marks.arcs.includes(word) && "very thick",
      different.arcs.includes(word) && "dashed",
    ].filter(Boolean);
    const options = [`edge height=${3 * levels[word]}ex`];
    if (styles.length) options.push(`edge style={${styles.join(", ")}}`);
    const [command, from] = head ? ["depedge", `{${column(head - 1)}}`] : ["deproot", ""];
    return `  \\${command}[${options.join(", ")}]${from}{${column(word)}}{${tex(relations[word])}}`;
  });
  const hasTags = tags.some((tag) => tag && tag !== "_");
  return [
    `% ${tex(sentence.corpusName)}, ${tex(sentence.id)}. Needs \\usepackage{tikz-dependency}.`,
    "\\begin{dependency}",
    ...forPdfLatex([...words, ...tags, ...relations].join("")),
    "  \\begin{deptext}[column sep=1.2em]",
    row(form),
    ...(hasTags ? [row((word) => `\\footnotesize ${tex(tags[word])}`)] : []),
    "  \\end{deptext}",
    ...arcs,
    "\\end{dependency}\n",
  ].join("\n");
}
