// Numbers and times as people write them.

export const SUPERSCRIPTS = Object.fromEntries([..."-0123456789"].map((sign, index) => [sign, "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"[index]]));

export function scientific(value) {
  if (value === 0) return "0";
  const [digits, exponent] = value.toExponential(2).split("e");
  return `${digits}\u00a0×\u00a010${[...String(Number(exponent))].map((sign) => SUPERSCRIPTS[sign]).join("")}`;
}

export const decimal = (value) => String(Number(value.toPrecision(3)));

const FORMATS = {
  count: String,
  share: (value) => `${(100 * value).toFixed(1)}%`,
  scientific,
  decimal,
  text: String,
};

export const hasValue = (quantity, summary) => (summary[quantity.key] ?? null) !== null;

export const value = (quantity, summary) => FORMATS[quantity.kind](summary[quantity.key]);

export const valueWithUnit = (quantity, summary) => `${value(quantity, summary)} ${quantity.unit}`.trim();

export function interval(quantity, summary) {
  const ends = [summary[`${quantity.key}_low`], summary[`${quantity.key}_high`]];
  if (!quantity.interval || !ends.every(Number.isFinite)) return "";
  const [low, high] = ends.map(FORMATS[quantity.kind]);
  const power = /\s×.*/.exec(high)?.[0];
  if (!power || !low.endsWith(power)) return `95% interval ${low} to ${high}`;
  return `95% interval (${low.replace(power, "")}–${high.replace(power, "")})${power}`;
}

export const briefInterval = (quantity, summary) =>
  `(${["low", "high"].map((end) => FORMATS[quantity.kind](summary[`${quantity.key}_${end}`])).join("–").replace("%–", "–")})`;

// Never 0, and with the digits that tell it from 0.05.
export function pValue(p) {
  if (p < 0.001) return "p < 0.001";
  if (p >= 0.04995 && p < 0.05) return "p < 0.05";
  return `p = ${p.toFixed(Math.abs(p - 0.05) < 0.0005 ? 4 : p < 0.1 ? 3 : 2)}`;
}

// What a field's `side` is of, if the assay reads a sample twice.
export const sideWord = (assay) => (assay.sampling ? "Side" : assay.two_slides ? "Slide" : undefined);

export const disagreement = ({ sides, slides }) =>
  (sides?.agree === false && "The two sides disagree.") || (slides?.agree === false && "The two slides disagree.");

export function time(isoTime) {
  const moment = new Date(isoTime);
  const today = moment.toDateString() === new Date().toDateString();
  return moment.toLocaleString([], today ? { timeStyle: "medium" } : { dateStyle: "medium", timeStyle: "short" });
}

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const fields = (count) => `${count} ${count === 1 ? "field" : "fields"}`;

export const nameOf = (result) => (result.pages > 1 ? `${result.image}, page ${result.page}` : result.image);

function inWords(quantity, summary) {
  const isOne = quantity.kind === "count" && summary[quantity.key] === 1; // its title is a plural
  if (quantity.kind === "text" || isOne) return `${quantity.title}: ${value(quantity, summary)}`;
  // Beside other figures, a bare "4.1 µm" would not say what was measured.
  if (quantity.kind === "decimal" || (quantity.unit && quantity.kind !== "scientific")) return `${quantity.title} ${valueWithUnit(quantity, summary)}`;
  return quantity.unit ? valueWithUnit(quantity, summary) : `${value(quantity, summary)} ${quantity.title.toLowerCase()}`;
}

// The one figure that stands for a field or a sample in a list.
export function gist(summary, assay) {
  const first = assay.quantities.find((each) => each.headline && each.kind !== "share" && hasValue(each, summary));
  return first ? inWords(first, summary) : "No result";
}

export const headlinesInWords = (summary, assay) =>
  assay.quantities
    .filter((each) => each.headline && hasValue(each, summary))
    .map((each) => inWords(each, summary))
    .join(" · ");

// From a date input's days, in this browser's time zone, to the API's half-open span.
export function span(from, to) {
  const start = (day, later) => {
    const moment = new Date(`${day}T00:00`);
    moment.setDate(moment.getDate() + later);
    return moment.getFullYear() > 1970 && moment.getFullYear() < 9000 ? moment.toISOString() : undefined;
  };
  return { since: start(from, 0), until: start(to, 1) };
}
