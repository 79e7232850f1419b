// Turns a mouse, fingers or a pen on an element into taps, drags and zooms. Points are in CSS pixels from its corner.

const TAP_SLOP_PX = 6;

export function onGestures(element, { tap, drag, release, zoom, hover }) {
  const down = new Map();
  let start, moved;
  const pointOf = (event) => ({ x: event.offsetX, y: event.offsetY });
  const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

  element.onpointerdown = (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    down.set(event.pointerId, pointOf(event));
    moved = down.size > 1;
    start = moved ? undefined : pointOf(event);
  };
  element.onpointermove = (event) => {
    const [from, to] = [down.get(event.pointerId), pointOf(event)];
    hover(to);
    if (!from || !(moved ||= apart(start, to) > TAP_SLOP_PX)) return;
    down.set(event.pointerId, to);
    const other = [...down].find(([id]) => id !== event.pointerId)?.[1];
    if (other) zoom(apart(other, to) / Math.max(1, apart(other, from)), other);
    else drag(from, to, start);
  };
  element.onpointerup = element.onpointercancel = (event) => {
    if (!down.delete(event.pointerId)) return;
    const finished = event.type === "pointerup" && Boolean(start);
    if (finished && !moved) tap(start);
    else release(finished);
  };
  element.onpointerleave = () => hover(undefined);
  const onWheel = (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), pointOf(event));
  };
  element.addEventListener("wheel", onWheel, { passive: false });
}
