// What the charts share: a frame with axes, drawn at the width that it is shown at.

import { svg } from "./dom.js";

export function roundStep(span, steps) {
  const power = 10 ** Math.floor(Math.log10(span / steps));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= span / steps);
}

export function ticks(low, high, steps, smallestStep = 0) {
  const step = Math.max(smallestStep, roundStep(high - low, steps));
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => Number(((first + index) * step).toPrecision(10)));
}

// Bar n spans `edges[n]` to `edges[n + 1]`.
export function histogram({ edges, counts, title, width, height }) {
  const [low, high, most] = [edges[0], edges.at(-1), Math.max(...counts)];
  const named = (values) => values.map((value) => [value, value]);
  const across = { low, high, title, ticks: named(ticks(low, high, width / 50)) };
  const up = { low: 0, high: most, title: "Number", ticks: named(ticks(0, most, 6, 1)) };
  const frame = chart({ width, height, left: 34, label: `Histogram: ${title}`, across, up });
  const { x, y } = frame;
  const barWidth = Math.max(1, x(edges[1]) - x(low) - 1);
  const bar = (count, index) => svg("rect", { class: "bar", x: x(edges[index]), y: y(count), width: barWidth, height: y(0) - y(count) });
  frame.element.append(...counts.map(bar));
  return frame;
}

// `across` and `up` each have `low`, `high`, a `title`, and `ticks` as pairs of a value and its text.
export function chart({ width, height, left, label, across, up }) {
  const [top, bottom, right] = [24, height - 38, width - 12];
  const x = (value) => left + ((value - across.low) / (across.high - across.low)) * (right - left);
  const y = (value) => bottom - ((value - up.low) / (up.high - up.low)) * (bottom - top);
  const text = (words, atX, atY, anchor) => svg("text", { x: atX, y: atY, "text-anchor": anchor }, String(words));
  const element = svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    up.ticks.map(([value, words]) => [
      svg("line", { class: "rule", x1: left, x2: right, y1: y(value), y2: y(value) }),
      text(words, left - 6, y(value) + 4, "end"),
    ]),
    across.ticks.map(([value, words]) => text(words, x(value), bottom + 16, "middle")),
    text(across.title, (left + right) / 2, height - 4, "middle"),
    text(up.title, 0, 10, "start"),
  );
  const valueAt = (clientX) => {
    const box = element.getBoundingClientRect();
    const share = (((clientX - box.left) * width) / box.width - left) / (right - left);
    return across.low + Math.min(1, Math.max(0, share)) * (across.high - across.low);
  };
  return { element, x, y, top, bottom, valueAt };
}
