// A culture's counts over days, on a logarithmic axis, with its doubling time.

import { chart, ticks } from "../shared/chart.js";
import { html, svg } from "../shared/dom.js";
import { fact } from "../shared/figures.js";
import { decimal, scientific, time } from "../shared/format.js";

const DAY_MS = 86_400_000;

function logarithmicTicks(low, high) {
  const factors = high - low > 2.5 ? [1] : [1, 2, 5];
  const powers = Array.from({ length: Math.ceil(high) - Math.floor(low) + 1 }, (_, index) => 10 ** (Math.floor(low) + index));
  const values = powers.flatMap((power) => factors.map((factor) => factor * power));
  return values.map((value) => [Math.log10(value), scientific(value).replace(".00", "")]).filter(([at]) => at >= low && at <= high);
}

function curve({ quantity, points, doubling }, width) {
  const day = (point) => (new Date(point.counted_at) - new Date(points[0].counted_at)) / DAY_MS;
  const drawn = points.filter((point) => point.low > 0);
  const days = Math.max(1, day(points.at(-1)));
  const low = Math.log10(Math.min(...drawn.map((point) => point.low))) - 0.2;
  const high = Math.log10(Math.max(...drawn.map((point) => point.high))) + 0.2;
  const title = `Days since ${new Date(points[0].counted_at).toLocaleDateString([], { dateStyle: "medium" })}`;
  const across = { low: -0.05 * days, high: 1.05 * days, title, ticks: ticks(0, days, width / 80).map((each) => [each, each]) };
  const up = { low, high, title: `${quantity.title}, ${quantity.unit}`, ticks: logarithmicTicks(low, high) };
  const { element, x, y } = chart({ width, height: Math.min(380, 120 + width / 3), left: 54, label: "Growth curve", across, up });
  const line = (kind, from, a, to, b) => svg("line", { class: kind, x1: x(from), y1: y(Math.log10(a)), x2: x(to), y2: y(Math.log10(b)) });
  if (doubling) element.append(line("fit", 0, doubling.first_value, day(points.at(-1)), doubling.last_value));
  for (const point of drawn) {
    const dot = svg("circle", { class: "point", cx: x(day(point)), cy: y(Math.log10(point.value)), r: 4.5 });
    element.append(line("whisker", day(point), point.low, day(point), point.high), dot);
  }
  return element;
}

export function growth(found, width) {
  const { quantity, points, doubling, withheld } = found;
  if (!points.length) {
    return html("p", { class: "quiet" }, "Samples with the same culture, or the same name, make a curve once they have a concentration.");
  }
  const interval = doubling && `95% interval ${decimal(doubling.hours_low)} to ${decimal(doubling.hours_high)} h`;
  const count = (point) =>
    fact(html("a", { href: `/samples/${point.sample_id}` }, time(point.counted_at)), `${scientific(point.value)} ${quantity.unit}`);
  return [
    doubling
      ? html("dl", { class: "headlines" }, fact("Doubling time", html("p", { class: "value" }, `${decimal(doubling.hours)} h`), interval))
      : html("p", { class: "note caution" }, withheld),
    points.some((point) => point.low > 0) && curve(found, width),
    html("p", { class: "quiet" }, "It holds only if the culture's volume was the same at each count."),
    html("dl", { class: "facts" }, points.map(count)),
  ];
}
