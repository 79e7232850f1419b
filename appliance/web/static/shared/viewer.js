// The picture with its marks, on one canvas that zooms and pans.

import { onGestures } from "./gestures.js";
import { centreOf, MarkLayer, polyline } from "./mark-layer.js";
import { contextOf, REGION } from "./marks.js";

const MOST_ZOOM = 40;
const REACH_PX = 14; // a fingertip is larger than a cell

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
  #marks = new MarkLayer();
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
    this.#marks.show(result, labels, this.picked);
    if (isNew) {
      this.picture = Object.assign(new Image(), { src: `/api/results/${result.id}/picture`, onload: () => this.draw() });
      this.fit();
    }
    this.draw();
  }

  // A live frame, as an ImageBitmap, with its own marks. The zoom stays.
  showFrame(result, labels, picture) {
    const isResized = result.width !== this.#result?.width || result.height !== this.#result.height;
    this.picture.close?.();
    [this.#result, this.#labels, this.picture] = [result, labels, picture];
    this.#marks.show(result, labels);
    if (isResized) this.fit();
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
    this.#marks.show(this.#result, this.#labels, this.picked);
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
    const context = contextOf(canvas);
    const scale = this.#scale * devicePixelRatio;
    const view = { scale, x: width / 2 - this.#middle.x * scale, y: height / 2 - this.#middle.y * scale };
    context.clearRect(0, 0, width, height);
    if (this.picture instanceof ImageBitmap || (this.picture.complete && this.picture.naturalWidth)) {
      context.drawImage(this.picture, view.x, view.y, this.#result.width * scale, this.#result.height * scale);
    }
    if (this.showsMarks) this.#marks.copyTo(context, view);
    const region = this.#drawn ?? (this.showsMarks && this.#result.review.region);
    if (!region) return;
    const [left, top, right, bottom] = [region.x, region.y, region.x + region.width, region.y + region.height];
    polyline(context, [[left, top], [right, top], [right, bottom], [left, bottom], [left, top]], REGION, view);
  }
}
