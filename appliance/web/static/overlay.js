// The picture with its marks. Both lie in one SVG, in the image's pixels, so they cannot drift apart.

import { html, svg } from "./dom.js";

const ring = (x, y, w, h) => `M${x},${y + h / 2}a${w / 2},${h / 2} 0 1 0 ${w},0a${w / 2},${h / 2} 0 1 0 ${-w},0`;
const box = (x, y, w, h) => `M${x},${y}h${w}v${h}h${-w}z`;
const diamond = (x, y, w, h) => `M${x + w / 2},${y}l${w / 2},${h / 2}l${-w / 2},${h / 2}l${-w / 2},${-h / 2}z`;
const triangle = (x, y, w, h) => `M${x + w / 2},${y}l${w / 2},${h}h${-w}z`;
const cross = (x, y, w, h) => `M${x},${y}l${w},${h}m0,${-h}l${-w},${h}`;
const plus = (x, y, w, h) => `M${x + w / 2},${y}v${h}M${x},${y + h / 2}h${w}`;

// Each label has its own shape, in the order declared, so colour is never the only difference.
const SHAPES = [ring, box, diamond, triangle, cross, plus];
const MARGIN = 0.15; // of an object's size: the mark goes round it, not over its edge
const GUIDE_COLOUR = "#f0e442"; // stands out on bright and dark rulings alike
const GUIDE_TITLES = { include: "edge in", exclude: "edge out" };

const shapeOf = (index) => SHAPES[index % SHAPES.length];

const stroke = (path, colour, attributes) =>
  svg("g", attributes, svg("path", { d: path, class: "halo" }), svg("path", { d: path, stroke: colour }));

const around = (shape, { x, y, width, height }) =>
  shape(x - MARGIN * width, y - MARGIN * height, (1 + 2 * MARGIN) * width, (1 + 2 * MARGIN) * height);

// One path for all objects that look alike, so thousands draw quickly.
function layers(result, labels) {
  return labels
    .flatMap((label, index) =>
      [true, false].map((counted) => ({
        label,
        counted,
        shape: shapeOf(index),
        objects: result.objects.filter((object) => object.label === label.name && object.counted === counted),
      })),
    )
    .filter((layer) => layer.objects.length);
}

const drawLayer = ({ label, counted }, path) =>
  stroke(path, label.colour, { class: counted ? "counted" : "uncounted", "data-label": label.name });

const drawGuide = (kind, path) => stroke(path, GUIDE_COLOUR, { class: `guide ${kind}` });

export function overlay(result, labels) {
  const { width, height } = result;
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${result.image}, with what was found marked` },
    svg("image", { href: `/api/results/${result.id}/picture`, width, height, preserveAspectRatio: "none" }),
    svg(
      "g",
      { class: "marks" },
      result.guides.map((guide) => drawGuide(guide.kind, `M${guide.points.join("L")}`)),
      layers(result, labels).map((layer) =>
        drawLayer(layer, layer.objects.map((object) => around(layer.shape, object)).join("")),
      ),
    ),
  );
}

const key = (mark, title) =>
  html("span", {}, svg("svg", { viewBox: "0 0 20 20", class: "marks", "aria-hidden": true }, mark), title);

export function legend(result, labels) {
  const all = layers(result, labels);
  const leftOut = all.filter((layer) => !layer.counted && all.some((each) => each.counted && each.label === layer.label));
  const leftOutCount = leftOut.reduce((sum, layer) => sum + layer.objects.length, 0);
  const sample = (layer) => drawLayer(layer, layer.shape(4, 4, 12, 12));
  return [
    all
      .filter((layer) => !leftOut.includes(layer))
      .map((layer) => key(sample(layer), `${layer.objects.length} ${layer.label.name}${layer.counted ? "" : ", not counted"}`)),
    leftOutCount && key(sample(leftOut[0]), `${leftOutCount} not counted`),
    [...new Set(result.guides.map((guide) => guide.kind))].map((kind) =>
      key(drawGuide(kind, "M0,10h20"), GUIDE_TITLES[kind]),
    ),
  ];
}
