// Shows pictures at 100%. Those that are zoomed together also move together.

const LEAST_ZOOM = 2; // Times the fitted size, for a picture that is small already.
const KEY_STEP = 0.3; // Of the box.
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
let panes = [];
let moved = [0, 0]; // From each one's spot, in shares of its picture.

export const isZoomed = () => panes.some(({ zoom }) => zoom.isConnected && zoom.firstChild);
const clamped = (value, least, most) => Math.min(Math.max(value, least), most);

// Each of `boxes` has a `.zoom` in it. `spotOf` gives the place to look at, from 0 to 1.
// `from` is the way from there, and is changed as the user moves on.
export function zoomIn(boxes, spotOf, from = [0, 0]) {
  zoomOut();
  moved = from;
  panes = boxes.flatMap((box) => {
    const zoom = box.querySelector(".zoom");
    if (!zoom) return [];
    // The smaller pictures have loaded already, and show until the whole one has.
    const sources = [...box.querySelectorAll(":scope > img")].map((picture) => picture.src);
    if (zoom.dataset.full) sources.push(zoom.dataset.full);
    const layers = sources.map((src) => Object.assign(new Image(), { alt: "", draggable: false, loading: "lazy", src }));
    for (const layer of layers) {
      layer.onload = () => layer.classList.add("loaded");
      layer.onerror = () => layer.classList.add("failed");
    }
    zoom.replaceChildren(...layers);
    return [{ box, zoom, spot: spotOf(box) }];
  });
  draw();
}

export function zoomOut() {
  for (const { zoom } of panes) zoom.replaceChildren();
  panes = [];
}

// Where a click lies in the box's picture, which is fitted into the box.
export function spotAt(box, { clientX, clientY }) {
  const { left, top, width, height } = box.getBoundingClientRect();
  const [across, down] = sizeOf(box);
  const fit = Math.min(width / across, height / down);
  return [0.5 + (clientX - left - width / 2) / across / fit, 0.5 + (clientY - top - height / 2) / down / fit];
}

function sizeOf(box) {
  const { width, height } = box.querySelector(".zoom").dataset;
  const { naturalWidth, naturalHeight } = box.querySelector("img");
  return [Number(width ?? naturalWidth), Number(height ?? naturalHeight)];
}

function draw() {
  for (const pane of panes) {
    const room = [pane.box.clientWidth, pane.box.clientHeight];
    const pixels = sizeOf(pane.box);
    const fit = Math.min(room[0] / pixels[0], room[1] / pixels[1]);
    pane.size = pixels.map((side) => side * Math.max(1 / devicePixelRatio, LEAST_ZOOM * fit));
    const [left, top] = pane.size.map((side, axis) => {
      const wanted = room[axis] / 2 - (pane.spot[axis] + moved[axis]) * side;
      return Math.round(side < room[axis] ? (room[axis] - side) / 2 : clamped(wanted, room[axis] - side, 0));
    });
    const [width, height] = pane.size.map((side) => `${side}px`);
    for (const { style } of pane.zoom.children) Object.assign(style, { width, height, left: `${left}px`, top: `${top}px` });
  }
}

function move(pane, by) {
  const room = [pane.box.clientWidth, pane.box.clientHeight];
  moved.forEach((share, axis) => {
    const edge = Math.min(room[axis] / 2 / pane.size[axis], 0.5);
    const at = clamped(pane.spot[axis] + share, edge, 1 - edge);
    moved[axis] = clamped(at + by[axis] / pane.size[axis], edge, 1 - edge) - pane.spot[axis];
  });
  draw();
}

let drag = null;
document.addEventListener("pointerdown", ({ target, clientX, clientY }) => {
  const pane = panes.find(({ zoom }) => zoom.contains(target));
  drag = pane && { pane, at: [clientX, clientY], way: 0, isHeld: true };
});
document.addEventListener("pointermove", ({ clientX, clientY }) => {
  if (!drag?.isHeld) return;
  const by = [drag.at[0] - clientX, drag.at[1] - clientY];
  Object.assign(drag, { at: [clientX, clientY], way: drag.way + Math.hypot(...by) });
  move(drag.pane, by);
});
for (const end of ["pointerup", "pointercancel"]) {
  document.addEventListener(end, () => drag && (drag.isHeld = false));
}
// The click that ends a drag means nothing.
document.addEventListener(
  "click",
  (event) => {
    if (drag?.way > 4) event.stopImmediatePropagation();
    drag = null;
  },
  true,
);
document.addEventListener(
  "keydown",
  (event) => {
    if (!event.shiftKey || !ARROWS[event.key] || !isZoomed() || event.target.matches("input")) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    move(panes[0], ARROWS[event.key].map((sign) => sign * KEY_STEP * panes[0].box.clientWidth));
  },
  true,
);
addEventListener("resize", draw);
