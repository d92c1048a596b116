// A tree as CoNLL-U, and as LaTeX for the package tikz-dependency.
import { nameOf } from "report/data.js";
import { directionOf } from "report/sentence-text.js";
import { levelsOf } from "report/tree.js";

const oneLine = (text) => text.replace(/[\p{Cc}\u2028\u2029]/gu, " ");

/** The page keeps no lemmas, features or multiword tokens. */
export function asConllu({ id, comments, words, tags, relations, heads }) {
  const header = [["sent_id", id], ...comments].map(([key, value]) =>
    oneLine(`# ${key} = ${value}`),
  );
  const rows = heads.map((head, word) => {
    const [form, tag, relation] = [words, tags, relations].map((all) => oneLine(all[word]) || "_");
    return [word + 1, form, "_", tag, "_", "_", head, relation, "_", "_"].join("\t");
  });
  return `${[...header, ...rows].join("\n")}\n\n`;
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
    `% ${tex(nameOf(sentence))}, ${tex(sentence.id)}. Needs \\usepackage{tikz-dependency}.`,
    "\\begin{dependency}",
    "  \\begin{deptext}[column sep=1.2em]",
    row(form),
    ...(hasTags ? [row((word) => `\\footnotesize ${tex(tags[word])}`)] : []),
    "  \\end{deptext}",
    ...arcs,
    "\\end{dependency}\n",
  ].join("\n");
}
