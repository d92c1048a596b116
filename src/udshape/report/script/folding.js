// Text without the differences that people do not type: case, accents and optional vowel marks.

// The marks of Latin, Greek, Cyrillic, Hebrew and Arabic. Those of other scripts are letters.
const OPTIONAL = /(?=\p{M})[\u0300-\u036f\u0591-\u05c7\u0610-\u06ed]|[\u0640\p{Cf}]/gu;
const ALIKE = {
  "’": "'",
  ʼ: "'",
  ς: "σ",
  ø: "o",
  ł: "l",
  đ: "d",
  œ: "oe",
  æ: "ae",
  ى: "ي",
  ی: "ي",
  ک: "ك",
};
const UNLIKE = new RegExp(`[${Object.keys(ALIKE).join("")}]`, "g");

export function fold(text) {
  if (/^[\t\v -~]*$/.test(text)) return text.toLowerCase();
  // By way of capitals, ß becomes ss and ı becomes i. Russian й is no и.
  const small = text.normalize("NFKD").toLowerCase().toUpperCase().toLowerCase();
  const bare = small.replaceAll("и\u0306", "й").replace(OPTIONAL, "");
  return bare.replace(UNLIKE, (letter) => ALIKE[letter]).normalize("NFC");
}
