// Reads a number as a person types it: 0,5 or 1e6 or 2 × 10^5 or 1 000 000. What could mean two things is thrown back.

import { SUPERSCRIPTS } from "./format.js";

const PLAIN = Object.fromEntries(Object.entries(SUPERSCRIPTS).map(([plain, raised]) => [raised, plain]));

export function readNumber(typed) {
  const text = typed
    .trim()
    .replace(/[⁻⁰¹²³⁴-⁹]+/, (raised) => `^${[...raised].map((sign) => PLAIN[sign]).join("")}`)
    .replace(/^10\^/, "1e")
    .replace(/\s*[x×*·]\s*10\s*\^\s*/i, "e")
    .replace(/^[1-9]\d{0,2}([\s'])\d{3}(\1\d{3})*$|^[1-9]\d{0,2}([.,])\d{3}(\3\d{3})+$/, (all) => all.replace(/\D/g, ""));
  const [, whole, rest] = /^([1-9]\d{0,2})[.,](\d{3})$/.exec(text) ?? [];
  if (whole) throw new Error(`This could mean two things. Write ${whole}${rest}, or ${whole}.${rest}0.`);
  const number = Number(text.replace(",", "."));
  if (!/^-?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i.test(text) || !Number.isFinite(number)) {
    throw new Error("Give a number, such as 0.5 or 1e6.");
  }
  return number;
}

// As text that `readNumber` takes for the same number.
export const writeNumber = (number) =>
  (number >= 1e5 ? number.toExponential().replace("+", "") : String(number)).replace(/^[1-9]\d{0,2}\.\d{3}$/, "$&0");
