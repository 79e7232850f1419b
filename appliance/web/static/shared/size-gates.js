// A histogram of sizes, with two gates that are dragged or typed.

import { chart, roundStep, ticks } from "./chart.js";
import { html, svg } from "./dom.js";
import { complainBeside, readAll } from "./inputs.js";
import { settingInput } from "./settings.js";
import { acting, redraw, toast } from "./shell.js";

const BARS = 45;

function histogram(sizes, gate, settings, width) {
  const largest = Math.max(settings[gate.low] ?? 0, settings[gate.high] ?? 0, sizes.reduce((a, b) => Math.max(a, b)));
  const step = roundStep(1.1 * largest, BARS);
  const counts = Array(Math.ceil((1.1 * largest) / step)).fill(0);
  for (const size of sizes) counts[Math.floor(size / step)] += 1;
  const [high, most] = [counts.length * step, Math.max(...counts)];
  const named = (values) => values.map((value) => [value, value]);
  const across = { low: 0, high, title: gate.title, ticks: named(ticks(0, high, width / 50)) };
  const up = { low: 0, high: most, title: "Number", ticks: named(ticks(0, most, 6, 1)) };
  const frame = chart({ width, height: 190, left: 34, label: `Histogram: ${gate.title}`, across, up });
  const { x, y } = frame;
  const bar = (count, index) =>
    svg("rect", { class: "bar", x: x(index * step), y: y(count), width: Math.max(1, x(step) - x(0) - 1), height: y(0) - y(count) });
  frame.element.append(...counts.map(bar));
  return { ...frame, high };
}

// Dragged back to its own end of the axis, a gate is open again.
function addGate({ element, x, top, bottom, valueAt }, end, value, save) {
  const shade = svg("rect", { class: "shut", y: top, height: bottom - top });
  const grip = svg("rect", { x: -20, y: top - 8, width: 40, height: bottom - top + 8 });
  const handle = svg("g", { class: "gate" }, grip, svg("line", { y1: top, y2: bottom }), svg("circle", { cy: (top + bottom) / 2, r: 8 }));
  const place = (at) => {
    handle.setAttribute("transform", `translate(${x(at)})`);
    shade.setAttribute("x", Math.min(x(at), x(end)));
    shade.setAttribute("width", Math.abs(x(at) - x(end)));
  };
  place(value ?? end);
  element.append(shade, save ? handle : "");
  handle.onpointerdown = (event) => {
    handle.setPointerCapture(event.pointerId);
    handle.onpointermove = ({ clientX }) => {
      const at = valueAt(clientX);
      place(at);
      handle.onpointerup = acting(() => save(Math.abs(x(at) - x(end)) < 4 ? null : Number(at.toPrecision(3))).finally(() => place(value ?? end)));
    };
  };
  handle.onlostpointercapture = () => (handle.onpointermove = handle.onpointerup = null);
}

function gateForm(assay, settings, save) {
  const { low, high } = assay.size_gate;
  const inputs = Object.fromEntries([low, high].map((key) => [key, settingInput(assay, key, settings[key])]));
  const onchange = async () => {
    try {
      await save(readAll(inputs));
    } catch (error) {
      if (!complainBeside(inputs, error)) toast(error.message, "fault");
    }
    redraw();
  };
  return html("form", { class: "gates", onchange }, inputs[low].element, inputs[high].element);
}

// `save(settings)` stores changed gates; without it they are only shown.
export function sizeGates({ sizes, assay, settings, width, save }) {
  const gate = assay.size_gate;
  if (!sizes.length) return html("p", { class: "quiet" }, "No sizes yet. They need counted objects and a pixel size.");
  const frame = histogram(sizes, gate, settings, width);
  for (const [key, end] of [[gate.low, 0], [gate.high, frame.high]]) {
    addGate(frame, end, settings[key], save && ((value) => save({ [key]: value })));
  }
  return [frame.element, save && gateForm(assay, settings, save)];
}
