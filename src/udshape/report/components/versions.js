// Where two analyses of one sentence differ.
const isBlank = (label) => label === "" || label === "_";
const differ = (ours, theirs) => ours !== theirs && !isBlank(ours) && !isBlank(theirs);

/** A parser may cut words otherwise, and dropping punctuation goes by each version's own tags. */
export const areAligned = (a, b) => a.heads.length === b.heads.length;

/** The places of the `arcs` with another head or relation, and of the words with other `tags`. */
export function differences(a, b) {
  const words = areAligned(a, b) ? [...a.heads.keys()] : [];
  const arcDiffers = (word) =>
    a.heads[word] !== b.heads[word] || differ(a.relations[word], b.relations[word]);
  return {
    arcs: words.filter(arcDiffers),
    tags: words.filter((word) => differ(a.tags[word], b.tags[word])),
  };
}
