// A whole slide's detail, fetched a tile at a time. Until a tile is there, coarser ones and the picture stand in.

const SIDE_PX = 512;
const MOST_KEPT = 120;
const AT_ONCE = 3; // the rest of the browser's connections stay free for edits

export class TileLayer {
  #result;
  #onLoad;
  #tiles = new Map(); // the least recently drawn first. One that cannot be had is null.
  #loading = new Set();

  constructor(result, onLoad) {
    [this.#result, this.#onLoad] = [result, onLoad];
  }

  // `pictureWidth` is that of the picture under it. At level n, a tile's pixel spans 2^n of the slide's.
  paint(context, view, pictureWidth) {
    const { width, height } = this.#result;
    const coarsest = Math.ceil(Math.log2(width / pictureWidth)) - 1;
    const wanted = Math.max(0, Math.round(-Math.log2(view.scale)));
    context.save();
    context.beginPath();
    context.rect(view.x, view.y, width * view.scale, height * view.scale);
    context.clip();
    const isComplete = this.#inView(context.canvas, view, wanted).every(({ key }) => this.#tiles.get(key));
    for (let level = isComplete ? Math.min(wanted, coarsest) : coarsest; level >= wanted; level--) {
      for (const { key, place } of this.#inView(context.canvas, view, level)) {
        const image = this.#tiles.get(key);
        if (image === undefined && level === wanted) this.#fetch(key);
        if (!image) continue;
        this.#tiles.delete(key);
        this.#tiles.set(key, image);
        context.drawImage(image, ...place);
      }
    }
    context.restore();
  }

  #inView(canvas, view, level) {
    const span = SIDE_PX * 2 ** level;
    const along = (axis, size) => {
      const edge = (index) => Math.round(view[axis] + index * span * view.scale);
      const first = Math.max(0, Math.floor(-view[axis] / view.scale / span));
      const end = Math.ceil(Math.min(this.#result[size], (canvas[size] - view[axis]) / view.scale) / span);
      return Array.from({ length: end - first }, (_, step) => first + step).map((index) => [index, edge(index), edge(index + 1) - edge(index)]);
    };
    return along("y", "height").flatMap(([row, y, high]) =>
      along("x", "width").map(([column, x, wide]) => ({ key: `${level}/${column}/${row}`, place: [x, y, wide, high] })),
    );
  }

  #fetch(key) {
    if (this.#loading.has(key) || this.#loading.size >= AT_ONCE) return;
    this.#loading.add(key);
    const settle = (tile) => {
      this.#loading.delete(key);
      this.#tiles.set(key, tile);
      if (this.#tiles.size > MOST_KEPT) this.#tiles.delete(this.#tiles.keys().next().value);
      this.#onLoad();
    };
    const image = new Image();
    Object.assign(image, { onload: () => settle(image), onerror: () => settle(null), src: `/api/results/${this.#result.id}/tiles/${key}` });
  }
}
