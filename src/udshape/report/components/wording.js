// Numbers as the command line prints them, but for a true minus sign; and long names.
export const whole = (value) => value.toLocaleString("en");

export const counted = (n, noun) => `${whole(n)} ${noun}${n === 1 ? "" : "s"}`;

export function fixed(value, decimals = 2) {
  const digits = Math.abs(value).toFixed(decimals);
  return value < 0 && Number(digits) ? `−${digits}` : digits;
}

/** It keeps the end, which is where paths and sentence ids differ. */
export function shortened(name, most = 36) {
  const letters = [...name];
  return letters.length > most ? `…${letters.slice(1 - most).join("")}` : name;
}

export const signed = (value) => (value > 0 ? `+${fixed(value)}` : fixed(value));

export function signedEnds(low, high) {
  if (low === null) return high === null ? "" : ` (${signed(high)} or less)`;
  return high === null ? ` (${signed(low)} or more)` : ` (${signed(low)} to ${signed(high)})`;
}

export const rate = (value) =>
  value ? value.toFixed(Math.max(1 - Math.floor(Math.log10(value)), 1)) : "0";

export const probability = (value) => (value < 0.001 ? "< 0.001" : value.toFixed(3));
