// An object's measures in words. No assay declares them, so the title and the unit come from the key: `area_um2`.

import { decimal, sentence } from "./format.js";

const UNITS = { um: " µm", um2: " µm²", px: " px", px2: " px²", deg: "°" };

function inWords(value, unit, isShare) {
  if ((value ?? null) === null) return "no value";
  if (typeof value === "string") return value || "none";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (isShare) return `${decimal(100 * value)}%`;
  return `${Number.isInteger(value) || Math.abs(value) >= 1000 ? Math.round(value) : decimal(value)}${unit}`;
}

export function measureInWords(key, value) {
  const words = key.split("_");
  const unit = words.slice(1).findLast((word) => Object.hasOwn(UNITS, word));
  const title = sentence(words.filter((word) => word !== unit).join(" "));
  return { title, text: inWords(value, UNITS[unit] ?? "", words.at(-1) === "share") };
}

// Of the measures that come once for each level, only those of `level`, and without its number.
export function atLevel(measures, levels, level) {
  const [plain, ofLevel] = [{}, {}];
  for (const [key, value] of Object.entries(measures ?? {})) {
    const [, stem, number] = (levels && /^(.+)_(\d+)$/.exec(key)) ?? [];
    if (!stem || !(`${stem}_${levels.usual}` in measures)) plain[key] = value;
    else if (Number(number) === level) ofLevel[stem] = value;
  }
  return { ...plain, ...ofLevel };
}
