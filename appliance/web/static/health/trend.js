// One measure's daily medians, on the band that counts as steady.

import { chart, ticks } from "../shared/chart.js";
import { badge, html, svg } from "../shared/dom.js";
import { decimal, fields, sentence } from "../shared/format.js";

const DAY_MS = 86_400_000;
const BADGES = { steady: "good", drifting: "fault" };
const NOT_MEASURED = {
  blur: "No picture had edges to measure.",
  dust: "It takes 8 or more bright-field pictures of different fields.",
  pixel_size: "It is measured where a counting chamber's ruling is in view.",
};

export const dayNumber = (day) => Date.parse(day) / DAY_MS;
export const dateOf = (number) => new Date(number * DAY_MS).toLocaleDateString([], { day: "numeric", month: "short", timeZone: "UTC" });

function inWords(value, unit) {
  if (unit === "share") return `${Math.round(100 * value)}%`;
  if (unit === "specks") return `${value} ${value === 1 ? "speck" : "specks"}`;
  return `${unit === "µm" ? Number(value.toPrecision(4)) : decimal(value)} ${unit}`;
}

function plot({ title, unit, days, normal, low, high }, [first, last], width) {
  const shown = [...days.map((each) => each.value), normal, low, high].filter(Number.isFinite);
  const [least, most] = [Math.min(...shown), Math.max(...shown)];
  const margin = Math.max(0.15 * (most - least), unit === "specks" ? 1 : 0.005 * most);
  const [bottom, top] = [Math.max(0, least - margin), most + margin];
  const factor = unit === "share" ? 100 : 1;
  const marks = ticks(factor * bottom, factor * top, 5, unit === "specks" ? 1 : 0).map((each) => [each / factor, each]);
  const step = 7 * Math.ceil((last - first) / 7 / Math.floor(width / 90));
  const dates = Array.from({ length: Math.floor((last - first) / step) + 1 }, (_, index) => last - index * step);
  const across = { low: first - 1, high: last + 1, title: "", ticks: dates.map((each) => [each, dateOf(each)]) };
  const up = { low: bottom, high: top, title: unit === "share" ? "%" : unit, ticks: marks };
  const { element, x, y } = chart({ width, height: 190, left: 44, label: `${title}, by day`, across, up });
  if (normal !== null) {
    const [left, right, upper, lower] = [x(across.low), x(across.high), y(high ?? top), y(Math.max(low ?? bottom, bottom))];
    element.prepend(svg("rect", { class: "steady", x: left, y: upper, width: right - left, height: lower - upper }));
    element.append(svg("line", { class: "fit", x1: left, x2: right, y1: y(normal), y2: y(normal) }));
  }
  const point = ({ day, value, fields: count }) =>
    svg(
      "circle",
      { class: `point ${value < (low ?? value) || value > (high ?? value) ? "outside" : ""}`, cx: x(dayNumber(day)), cy: y(value), r: days.length > 100 ? 1.5 : 3 },
      svg("title", {}, `${dateOf(dayNumber(day))}: ${inWords(value, unit)}, from ${fields(count)}`),
    );
  const points = days.map(({ day, value }) => `${x(dayNumber(day))},${y(value)}`).join(" ");
  element.append(svg("polyline", { class: "course", points }), ...days.map(point));
  return element;
}

function summary({ key, state, unit, days, normal, recent }) {
  if (state === "not measured") return NOT_MEASURED[key] ?? "It is measured in bright-field pictures.";
  if (state !== "learning") return `Lately ${inWords(recent, unit)}; normally ${inWords(normal, unit)}.`;
  return `${days.length ? `Last day: ${inWords(days.at(-1).value, unit)}. ` : ""}A verdict takes 7 days with pictures.`;
}

export const trendCard = (trend, span, width) =>
  html(
    "section",
    { class: "card panel", "aria-label": trend.title },
    html("div", { class: "row" }, html("h2", { class: "grow" }, trend.title), badge(sentence(trend.state), BADGES[trend.state])),
    html("p", { class: "quiet" }, summary(trend)),
    trend.days.length > 0 && plot(trend, span, width),
    trend.advice && html("p", { class: "note fault" }, trend.advice),
  );

export const dustCard = (specks, { width, height }) =>
  html(
    "section",
    { class: "card panel" },
    html("h2", {}, "Where the dust lies"),
    html("p", { class: "quiet" }, "These spots stay at the same place in the last pictures, whatever the field."),
    svg(
      "svg",
      { class: "specks", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${inWords(specks.length, "specks")} in the picture` },
      svg("rect", { width, height }),
      specks.map(([x, y]) => svg("circle", { cx: x * width, cy: y * height, r: width / 80 })),
    ),
  );
