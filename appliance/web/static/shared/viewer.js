// The picture with its marks, on one canvas that zooms and pans.

import { onGestures } from "./gestures.js";
import { guideStyle, PICKED, REMOVED, stamp, stroke, styleOf } from "./marks.js";

const MARK_SIZE = 1.3; // of an object's: the mark goes round it, not over its edge
const MOST_ZOOM = 40;
const MOST_STAMPS = 2000;
const REACH_PX = 14; // a fingertip is larger than a cell

export const centreOf = (object) => ({ x: object.x + object.width / 2, y: object.y + object.height / 2 });

export class Viewer {
  picture = new Image();
  showsMarks = true;
  picked; // an object's id
  onTap = () => {};
  onRegion; // while set, dragging draws a rectangle instead of panning
  #canvas;
  #result;
  #labels;
  #zoom = 1;
  #middle = { x: 0, y: 0 }; // of the view, in the image's pixels
  #stamps = new Map();
  #drawn;
  #pointer;
  #frame;

  constructor(canvas) {
    this.#canvas = canvas;
    new ResizeObserver(() => this.draw()).observe(canvas);
    onGestures(canvas, {
      tap: (point) => this.onTap(this.#inImage(point)),
      drag: (from, to, start) => (this.onRegion && start ? this.#outline(start, to) : this.pan(from.x - to.x, from.y - to.y)),
      release: (finished) => this.#release(finished),
      zoom: (factor, about) => this.zoomBy(factor, about),
      hover: (point) => (this.#pointer = point),
    });
  }

  show(result, labels) {
    const isNew = result.id !== this.#result?.id;
    [this.#result, this.#labels] = [result, labels];
    if (isNew) {
      this.picture = Object.assign(new Image(), { src: `/api/results/${result.id}/picture`, onload: () => this.draw() });
      this.#stamps.clear();
      this.fit();
    }
    this.draw();
  }

  fit() {
    this.#look({ x: 0, y: 0 }, 1);
  }

  zoomBy(factor, about) {
    const fixed = about ? this.#inImage(about) : this.#middle;
    const zoom = Math.min(MOST_ZOOM, Math.max(1, this.#zoom * factor));
    const towards = (axis) => fixed[axis] + ((this.#middle[axis] - fixed[axis]) * this.#zoom) / zoom;
    this.#look({ x: towards("x"), y: towards("y") }, zoom);
  }

  pan(across, down) {
    this.#look({ x: this.#middle.x + across / this.#scale, y: this.#middle.y + down / this.#scale }, this.#zoom);
  }

  pick(object) {
    this.picked = object.id;
    this.#look(centreOf(object), Math.max(this.#zoom, 3));
  }

  // Where a key acts: at the view's middle for someone who came by keyboard, else under the pointer.
  get aim() {
    return this.#canvas.matches(":focus-visible") && !this.#pointer ? this.#middle : this.#pointer && this.#inImage(this.#pointer);
  }

  objectAt({ x, y }, { reaching }) {
    let nearest, least = Infinity;
    for (const object of this.#result.objects) {
      const centre = centreOf(object);
      const distance = Math.hypot(centre.x - x, centre.y - y);
      const radius = Math.max(object.width / 2, object.height / 2, reaching ? REACH_PX / this.#scale : 0);
      if (distance <= radius && distance < least) [nearest, least] = [object, distance];
    }
    return nearest;
  }

  draw() {
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = undefined;
      if (this.#result && this.#canvas.clientWidth) this.#paint();
    });
  }

  get #scale() {
    return this.#zoom * Math.min(this.#canvas.clientWidth / this.#result.width, this.#canvas.clientHeight / this.#result.height);
  }

  #look(middle, zoom) {
    if (!this.#result) return;
    const within = (position, size) => (zoom === 1 ? size / 2 : Math.min(size, Math.max(0, position)));
    this.#zoom = zoom;
    this.#middle = { x: within(middle.x, this.#result.width), y: within(middle.y, this.#result.height) };
    this.draw();
  }

  #inImage({ x, y }) {
    const { clientWidth, clientHeight } = this.#canvas;
    return { x: this.#middle.x + (x - clientWidth / 2) / this.#scale, y: this.#middle.y + (y - clientHeight / 2) / this.#scale };
  }

  #outline(...corners) {
    const [a, b] = corners.map((corner) => this.#inImage(corner));
    const ends = (axis, size) => [a[axis], b[axis]].map((each) => Math.round(Math.min(size, Math.max(0, each)))).sort((p, q) => p - q);
    const [[left, right], [top, bottom]] = [ends("x", this.#result.width), ends("y", this.#result.height)];
    this.#drawn = { x: left, y: top, width: right - left, height: bottom - top };
    this.draw();
  }

  #release(finished) {
    if (finished && this.#drawn?.width && this.#drawn.height) this.onRegion?.(this.#drawn);
    this.#drawn = undefined;
    this.draw();
  }

  #paint() {
    const canvas = this.#canvas;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d");
    const scale = this.#scale * devicePixelRatio;
    const origin = { x: width / 2 - this.#middle.x * scale, y: height / 2 - this.#middle.y * scale };
    context.clearRect(0, 0, width, height);
    if (this.picture.complete && this.picture.naturalWidth) {
      context.drawImage(this.picture, origin.x, origin.y, this.#result.width * scale, this.#result.height * scale);
    }
    if (this.showsMarks) this.#paintMarks(context, scale, origin);
  }

  #paintMarks(context, scale, origin) {
    const { objects, guides, review } = this.#result;
    const { width, height } = context.canvas;
    const line = (points, style) =>
      stroke(context, new Path2D(`M${points.map(([x, y]) => [origin.x + x * scale, origin.y + y * scale]).join("L")}`), style);
    const mark = (name, style, centre, across, down) => {
      const [x, y, w, h] = [origin.x + centre.x * scale, origin.y + centre.y * scale, Math.round(across), Math.round(down)];
      if (x < -w || y < -h || x > width + w || y > height + h) return;
      const key = `${name} ${w} ${h}`;
      if (!this.#stamps.has(key)) this.#stamps.set(key, stamp(style(), w, h));
      const image = this.#stamps.get(key);
      context.drawImage(image, Math.round(x - image.width / 2), Math.round(y - image.height / 2));
    };
    if (this.#stamps.size > MOST_STAMPS) this.#stamps.clear();
    for (const guide of guides) line(guide.points, guideStyle(guide.kind));
    for (const each of objects) {
      const [across, down] = [each.width * MARK_SIZE * scale, each.height * MARK_SIZE * scale];
      mark(`${each.label} ${each.counted}`, () => styleOf(this.#labels, each.label, each.counted), centreOf(each), across, down);
      if (each.id === this.picked) mark("picked", () => PICKED, centreOf(each), across + 14, down + 14);
    }
    const crossPx = 10 * devicePixelRatio;
    for (const each of review.corrections) if (each.now === null) mark("removed", () => REMOVED, each, crossPx, crossPx);
    const region = this.#drawn ?? review.region;
    if (!region) return;
    const [left, top, right, bottom] = [region.x, region.y, region.x + region.width, region.y + region.height];
    line([[left, top], [right, top], [right, bottom], [left, bottom], [left, top]], { ...REMOVED, dashes: [3, 3] });
  }
}
