// How objects and the counted area's edges are drawn. Sizes are in the canvas's own pixels.

import { html } from "./dom.js";

const ring = (w, h) => `M0,${h / 2}a${w / 2},${h / 2} 0 1 0 ${w},0a${w / 2},${h / 2} 0 1 0 ${-w},0`;
const box = (w, h) => `M0,0h${w}v${h}h${-w}z`;
const diamond = (w, h) => `M${w / 2},0L${w},${h / 2}L${w / 2},${h}L0,${h / 2}z`;
const triangle = (w, h) => `M${w / 2},0L${w},${h}H0z`;
const cross = (w, h) => `M0,0L${w},${h}M${w},0L0,${h}`;

// `degrees` leads from x to one of its points, and `depth` makes it a star.
const pointed = (points, degrees, depth) => (w, h) => {
  const corners = Array.from({ length: 2 * points }, (_, index) => {
    const angle = Math.PI * (degrees / 180 + index / points);
    const radius = 0.6 * (index % 2 === 0 ? 1 : depth ? 1 - depth : Math.cos(Math.PI / points));
    return [w * (0.5 + radius * Math.cos(angle)), h * (0.5 + radius * Math.sin(angle))];
  });
  return `M${corners.join("L")}z`;
};

// Each label has its own shape, in the order declared, so colour is never the only difference.
const SHAPES = [
  ...[ring, box, diamond, triangle, pointed(3, 90), pointed(4, 0, 0.6)],
  ...[pointed(3, 0), pointed(3, 180), pointed(4, 45, 0.6), pointed(6, -90, 0.4), pointed(3, -90, 0.75)],
  ...[pointed(3, 90, 0.75), pointed(3, 0, 0.75), pointed(3, 180, 0.75)],
];
const GUIDE_COLOUR = "#f0e442"; // stands out on bright and dark rulings alike
const SWATCH_PX = 20;

export const REMOVED = { shape: cross, colour: "#ffffff", width: 1.2, dashes: [] };
export const REGION = { colour: "#ffffff", width: 1.2, dashes: [3, 3] };
export const PICKED = { shape: box, colour: "#ffffff", width: 2, dashes: [] };

export function styleOf(labels, name, counted = true) {
  const index = [...labels, { name }].findIndex((label) => label.name === name); // a lab's class may be newer than the page
  return { shape: SHAPES[index % SHAPES.length], colour: labels[index]?.colour ?? "#ffffff", width: counted ? 1.6 : 1.1, dashes: counted ? [] : [4, 2.5] };
}

export const guideStyle = (kind) => ({
  shape: (w, h) => `M-4,${h / 2}h${w + 8}`,
  colour: GUIDE_COLOUR,
  width: 2.2,
  dashes: kind === "exclude" ? [7, 6] : [],
});

// Drawn by the processor: on a box without a graphics chip, the browser's stand-in for one is many times slower.
export const contextOf = (canvas) => canvas.getContext("2d", { willReadFrequently: true });

export function stroke(context, path, { colour, width, dashes }) {
  context.lineJoin = "round";
  context.setLineDash(dashes.map((length) => length * devicePixelRatio));
  for (const [style, lineWidth] of [["#0008", 2 * width], [colour, width]]) {
    Object.assign(context, { strokeStyle: style, lineWidth: lineWidth * devicePixelRatio });
    context.stroke(path);
  }
}

// A mark on a canvas of its own. Copying one is many times quicker than stroking it, so thousands pan smoothly.
export function stamp(style, width, height) {
  const room = Math.ceil(4 * devicePixelRatio + Math.max(0, 0.1 * Math.max(width, height) - 2));
  const canvas = html("canvas", { width: width + 2 * room, height: height + 2 * room });
  const context = contextOf(canvas);
  context.translate(room, room);
  stroke(context, new Path2D(style.shape(width, height)), style);
  return canvas;
}

export function swatch(style) {
  const side = Math.round((SWATCH_PX - 8) * devicePixelRatio);
  return Object.assign(stamp(style, side, side), { className: "swatch", ariaHidden: "true" });
}
