// The picture with its marks, on one canvas that zooms and pans.

import { onGestures } from "./gestures.js";
import { centreOf, MarkLayer, polyline } from "./mark-layer.js";
import { contextOf, REGION } from "./marks.js";
import { TileLayer } from "./tile-layer.js";

const MOST_ZOOM = 40;
const MOST_SLIDE_SCALE = 3; // of the screen's pixels to one of a whole slide's
const REACH_PX = 14; // a fingertip is larger than a cell
const NO_OUTLINES = {};

const isLoaded = (image) => image instanceof ImageBitmap || Boolean(image?.complete && image.naturalWidth);

export class Viewer {
  picture = new Image();
  showsMarks = true;
  picked; // an object's id
  onPick = () => {};
  onTap = () => {};
  onRegion; // while set, dragging draws a rectangle instead of panning
  #canvas;
  #result;
  #labels;
  #outlines; // by id; no marks are drawn until they are known
  #tint;
  #tiles; // of a whole slide
  #addresses = {};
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
    if (isNew) {
      [this.picture, this.#tint, this.#outlines, this.#addresses] = [new Image(), undefined, undefined, {}];
      this.#tiles = result.whole_slide ? new TileLayer(result, () => this.draw()) : undefined;
      this.fit();
    }
    this.#showMarks();
  }

  showOutlines(id, outlines) {
    if (id !== this.#result.id) return;
    this.#outlines = Object.keys(outlines).length ? outlines : NO_OUTLINES;
    this.#showMarks();
  }

  // The field's picture, and the `tint` over it, if any. Each stays until the next has loaded.
  load({ picture, tint }) {
    const replace = (name, src, take) => {
      if (src === this.#addresses[name]) return;
      this.#addresses[name] = src;
      const onload = () => {
        if (src === this.#addresses[name]) take(image);
        this.draw();
      };
      const image = src && Object.assign(new Image(), { src, onload });
      if (!image) onload();
    };
    replace("picture", picture, (image) => {
      this.picture = image;
      this.#canvas.dispatchEvent(new Event("picture"));
    });
    replace("tint", tint, (image) => (this.#tint = image));
  }

  // A live frame and its tint, as ImageBitmaps, with their own marks. The zoom stays.
  showFrame(result, labels, { picture, tint, outlines }) {
    const isResized = result.width !== this.#result?.width || result.height !== this.#result.height;
    for (const each of [this.picture, this.#tint]) each?.close?.();
    [this.#result, this.#labels, this.picture, this.#tint, this.#outlines] = [result, labels, picture, tint, outlines];
    if (isResized) this.fit();
    this.#showMarks();
  }

  fit() {
    this.#look({ x: 0, y: 0 }, 1);
  }

  zoomBy(factor, about) {
    const fixed = about ? this.#inImage(about) : this.#middle;
    const most = this.#tiles ? (MOST_SLIDE_SCALE * this.#zoom) / this.#scale : MOST_ZOOM;
    const zoom = Math.max(1, Math.min(most, this.#zoom * factor));
    const towards = (axis) => fixed[axis] + ((this.#middle[axis] - fixed[axis]) * this.#zoom) / zoom;
    this.#look({ x: towards("x"), y: towards("y") }, zoom);
  }

  pan(across, down) {
    this.#look({ x: this.#middle.x + across / this.#scale, y: this.#middle.y + down / this.#scale }, this.#zoom);
  }

  pick(object) {
    this.picked = object?.id;
    this.#showMarks();
    this.onPick();
  }

  lookAt(object) {
    const { clientWidth, clientHeight } = this.#canvas;
    const fitting = (this.#zoom * Math.min(clientWidth / object.width, clientHeight / object.height)) / this.#scale / 2;
    this.#look(centreOf(object), Math.max(this.#zoom, this.#tiles ? fitting : Math.min(3, fitting)));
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

  #showMarks() {
    this.#marks.show(this.#result, this.#labels, this.picked, this.#outlines ?? NO_OUTLINES);
    this.draw();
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
    const cover = (image) => isLoaded(image) && context.drawImage(image, view.x, view.y, this.#result.width * scale, this.#result.height * scale);
    cover(this.picture);
    if (isLoaded(this.picture)) this.#tiles?.paint(context, view, this.picture.width);
    cover(this.showsMarks && this.#tint);
    if (this.showsMarks && this.#outlines) this.#marks.copyTo(context, view);
    const region = this.#drawn ?? (this.showsMarks && this.#result.review.region);
    if (!region) return;
    const [left, top, right, bottom] = [region.x, region.y, region.x + region.width, region.y + region.height];
    polyline(context, [[left, top], [right, top], [right, bottom], [left, bottom], [left, top]], REGION, view);
  }
}
