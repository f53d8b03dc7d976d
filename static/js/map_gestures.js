// Turns the mouse, fingers and keys on the map into moves, outlines and clicks.

const SLIP = 5; // A press that moves fewer pixels is a click.
const STEP = 60;
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const between = (a, b) => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];

// `on` has a function for each thing that can happen, and `isSelecting` to say what a drag does.
export function followGestures(canvas, camera, on) {
  const pressed = new Map();
  let start = null; // Of a press that may still become a click.
  let outline = null;
  const spotOf = (event) => [event.offsetX, event.offsetY];

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, spotOf(event));
    start = pressed.size === 1 ? spotOf(event) : null;
    outline = start && (event.shiftKey || on.isSelecting()) ? [start] : null;
    on.outline(outline);
  });

  canvas.addEventListener("pointermove", (event) => {
    const [was, now] = [pressed.get(event.pointerId), spotOf(event)];
    if (!was) return on.hover(now);
    if (start && apart(start, now) < SLIP) return;
    start = null;
    const other = [...pressed.values()].find((spot) => spot !== was);
    pressed.set(event.pointerId, now);
    if (outline) return on.outline((outline = [...outline, now]));
    const [from, to] = other ? [between(was, other), between(now, other)] : [was, now];
    camera.move(to[0] - from[0], to[1] - from[1]);
    if (other) camera.zoomBy(apart(now, other) / Math.max(apart(was, other), 1), to);
    on.move();
  });

  for (const type of ["pointerup", "pointercancel"]) {
    canvas.addEventListener(type, (event) => {
      if (!pressed.delete(event.pointerId)) return;
      if (type === "pointerup" && start) on.click(start, Boolean(outline));
      else if (type === "pointerup" && outline) on.enclose(outline);
      on.outline((start = outline = null));
    });
  }
  canvas.addEventListener("pointerleave", () => on.hover(null));

  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    // Some browsers count in lines, and a pinch on a touchpad comes in small steps with Ctrl.
    const pixels = event.deltaY * (event.deltaMode ? 30 : event.ctrlKey ? 5 : 1);
    camera.zoomBy(2 ** Math.max(Math.min(-pixels / 250, 1), -1), spotOf(event));
    on.move();
  }, { passive: false });

  canvas.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) camera.move(...ARROWS[event.key].map((sign) => sign * STEP));
    else if (event.key === "=") camera.zoomBy(2); // It shares its key with +.
    else if (event.key === "Enter") on.enter();
    else return;
    event.preventDefault();
    on.move();
  });
}

// The even-odd rule. The outline closes by itself.
export function encloses(outline, left, top) {
  let inside = false;
  for (let at = 0, last = outline.length - 1; at < outline.length; last = at++) {
    const [[x, y], [lastX, lastY]] = [outline[at], outline[last]];
    if (y > top !== lastY > top && left < x + ((lastX - x) * (top - y)) / (lastY - y)) inside = !inside;
  }
  return inside;
}
