// A field's marks, painted once on a sheet somewhat larger than the view, so that panning only shifts the sheet.

import { html } from "./dom.js";
import { contextOf, guideStyle, PICKED, REMOVED, stamp, stroke, styleOf } from "./marks.js";

const MARK_SIZE = 1.3; // of an object's: the mark goes round it, not over its edge
const BADGE_PX = 9; // the label's shape, at the corner of an outline that is large enough to bear it
const MARGIN_PX = 200;
const STROKE_ROOM_PX = 16;
const MOST_STAMPS = 2000;
const LARGEST_STAMP_PX = 400;
const FILL_OPACITY = 0.55;
const UNFILLED_PX = 400; // on a whole slide, an object's fill fades as it grows to this, so that its cells show

export const centreOf = (object) => ({ x: object.x + object.width / 2, y: object.y + object.height / 2 });

// A `view` has the `scale` from the image's pixels to the canvas's, and the `x` and `y` of the image's corner.
export const polyline = (context, points, style, view) =>
  stroke(context, new Path2D(`M${points.map(([x, y]) => [view.x + x * view.scale, view.y + y * view.scale]).join("L")}`), style);

function inOneOnly(first, second) {
  const rest = new Set(second);
  return [...first.filter((each) => !rest.delete(each)), ...rest];
}

function pathOf(rings, { x, y, scale }) {
  const path = new Path2D();
  for (const ring of rings) {
    for (let index = 0; index < ring.length; index += 2) path[index ? "lineTo" : "moveTo"](x + ring[index] * scale, y + ring[index + 1] * scale);
    path.closePath();
  }
  return path;
}

function shifted(shape, x, y) {
  const path = new Path2D();
  path.addPath(new Path2D(shape), { e: x, f: y });
  return path;
}

function fillIn(context, path, colour, sizePx) {
  context.globalAlpha = FILL_OPACITY * Math.min(1, Math.max(0, 2 - (2 * sizePx) / devicePixelRatio / UNFILLED_PX));
  context.fillStyle = colour;
  context.fill(path, "evenodd");
  context.globalAlpha = 1;
}

function topRightOf(rings) {
  let best = [-Infinity, 0];
  for (const ring of rings) {
    for (let index = 0; index < ring.length; index += 2) if (ring[index] - ring[index + 1] > best[0] - best[1]) best = ring.slice(index, index + 2);
  }
  return best;
}

export class MarkLayer {
  #sheet = html("canvas");
  #stamps = new Map();
  #view;
  #content;

  // `picked` is an object's id. An object that is not among the `outlines` gets its label's shape round its box.
  show(result, labels, picked, outlines) {
    const before = this.#content;
    if (labels !== before?.labels) this.#stamps.clear();
    this.#content = { result, labels, picked, outlines };
    // An edit that is not stored yet leaves all but its own object the very same, and only that is painted again.
    const isAlike = this.#view && result.review === before.result.review && picked === before.picked && outlines === before.outlines;
    if (!isAlike) this.#view = undefined;
    else for (const object of inOneOnly(result.objects, before.result.objects)) this.#mend(object);
  }

  copyTo(context, view) {
    const { width, height } = context.canvas;
    const covers = (axis, size, sheetSize) => view[axis] <= this.#view[axis] && view[axis] - this.#view[axis] + sheetSize >= size;
    if (this.#view?.scale !== view.scale || !covers("x", width, this.#sheet.width) || !covers("y", height, this.#sheet.height)) {
      this.#view = { scale: view.scale, x: view.x + MARGIN_PX, y: view.y + MARGIN_PX };
      Object.assign(this.#sheet, { width: width + 2 * MARGIN_PX, height: height + 2 * MARGIN_PX });
      this.#paint(contextOf(this.#sheet), { x: 0, y: 0, width: this.#sheet.width, height: this.#sheet.height });
    }
    context.drawImage(this.#sheet, Math.round(view.x - this.#view.x), Math.round(view.y - this.#view.y));
  }

  #mend(object) {
    const context = contextOf(this.#sheet);
    const reach = Math.ceil(Math.max(object.width, object.height) * this.#view.scale) + STROKE_ROOM_PX;
    const [x, y] = ["x", "y"].map((axis) => Math.round(this.#view[axis] + centreOf(object)[axis] * this.#view.scale) - reach);
    context.save();
    context.beginPath();
    context.rect(x, y, 2 * reach, 2 * reach);
    context.clip();
    context.clearRect(x, y, 2 * reach, 2 * reach);
    this.#paint(context, { x, y, width: 2 * reach, height: 2 * reach });
    context.restore();
  }

  #paint(context, part) {
    const { result, labels, picked, outlines } = this.#content;
    const view = this.#view;
    const onSheet = ({ x, y }) => [view.x + x * view.scale, view.y + y * view.scale];
    const isInPart = ([x, y], size) => {
      const reach = size + STROKE_ROOM_PX;
      return x >= part.x - reach && y >= part.y - reach && x <= part.x + part.width + reach && y <= part.y + part.height + reach;
    };
    const mark = (name, style, centre, across, down) => {
      const [x, y, w, h] = [...onSheet(centre), Math.round(across), Math.round(down)];
      if (!isInPart([x, y], Math.max(w, h))) return;
      if (Math.max(w, h) > LARGEST_STAMP_PX) return stroke(context, shifted(style().shape(w, h), x - w / 2, y - h / 2), style());
      const key = `${name} ${w} ${h}`;
      if (!this.#stamps.has(key)) this.#stamps.set(key, stamp(style(), w, h));
      const image = this.#stamps.get(key);
      context.drawImage(image, Math.round(x - image.width / 2), Math.round(y - image.height / 2));
    };
    if (this.#stamps.size > MOST_STAMPS) this.#stamps.clear();
    for (const guide of result.guides) polyline(context, guide.points, guideStyle(guide.kind), view);
    const outlined = result.objects.filter((each) => outlines[each.id] && isInPart(onSheet(centreOf(each)), Math.max(each.width, each.height) * view.scale));
    for (const each of result.whole_slide ? outlined.filter(({ counted }) => counted) : []) {
      fillIn(context, pathOf(outlines[each.id], view), styleOf(labels, each.label).colour, Math.min(each.width, each.height) * view.scale);
    }
    for (const each of outlined) stroke(context, pathOf(outlines[each.id], view), { ...styleOf(labels, each.label, each.counted), width: 1.1 });
    const badgePx = BADGE_PX * devicePixelRatio;
    for (const each of result.objects) {
      const [across, down] = [each.width * MARK_SIZE * view.scale, each.height * MARK_SIZE * view.scale];
      if (!outlines[each.id]) mark(`${each.label} ${each.counted}`, () => styleOf(labels, each.label, each.counted), centreOf(each), across, down);
      else if (labels.length > 1 && Math.max(across, down) > 2.5 * badgePx) {
        const [[x, y], apart] = [topRightOf(outlines[each.id]), (0.4 * badgePx) / view.scale];
        mark(`${each.label} true`, () => styleOf(labels, each.label), { x: x + apart, y: y - apart }, badgePx, badgePx);
      }
      if (picked && each.id === picked) mark("picked", () => PICKED, centreOf(each), across + 14, down + 14);
    }
    const crossPx = 10 * devicePixelRatio;
    for (const each of result.review.corrections) if (each.now === null) mark("removed", () => REMOVED, each, crossPx, crossPx);
  }
}
