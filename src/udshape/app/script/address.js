// A question in the page's address, under the names of the task's arguments.
import { served } from "app/server.js";

const LISTS = ["corpora", "merge", "where", "control"];
export const FIELDS = ["kind", ...new Set(Object.values(served.fields).flat())];

/** `get` gives the address's value of a key. The result is null if it holds no question. */
export function questionIn(get) {
  const given = FIELDS.filter(get);
  if (!given.length) return null;
  const values = given.map((name) => [
    name,
    LISTS.includes(name) ? get(name).split("\n") : get(name),
  ]);
  const question = Object.fromEntries(values);
  return { ...question, kind: Object.hasOwn(served.fields, get("kind")) ? get("kind") : "count" };
}

/** With null for each field that the question leaves blank. */
export const keysOf = (question) =>
  Object.fromEntries(
    FIELDS.map((name) => [name, [question[name] ?? []].flat().join("\n") || null]),
  );

export const fragmentOf = (question) =>
  `${new URLSearchParams(Object.entries(keysOf(question)).filter(([, value]) => value))}`;

export const addressOf = (question) =>
  `${location.origin}${location.pathname}#${fragmentOf(question)}`;

/** The address of an earlier run has another token, but its question can be asked again. */
export function questionInText(text) {
  const fragment = /^http:\/\/\S+?#(\S+)$/.exec(text.trim())?.[1];
  const keys = new URLSearchParams(fragment);
  return fragment ? questionIn((name) => keys.get(name) ?? "") : null;
}
