// Numbers and times as people write them.

const SUPERSCRIPTS = Object.fromEntries([..."-0123456789"].map((sign, index) => [sign, "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"[index]]));

function scientific(value) {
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

export function time(isoTime) {
  const moment = new Date(isoTime);
  const today = moment.toDateString() === new Date().toDateString();
  return moment.toLocaleString([], today ? { timeStyle: "medium" } : { dateStyle: "medium", timeStyle: "short" });
}

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const fields = (count) => `${count} ${count === 1 ? "field" : "fields"}`;
