// Choosing a part of a picture. Four sliders hold its edges, and dragging sets them.

// Call it on `pointerdown`. `frame` is an element that covers the picture exactly.
export function dragEdges(down, frame, edges) {
  const percentAt = (event) => {
    const { x, y, width, height } = frame.getBoundingClientRect();
    return [(100 * (event.clientX - x)) / width, (100 * (event.clientY - y)) / height];
  };
  const start = percentAt(down);
  const dragging = new AbortController();
  const move = (event) => {
    percentAt(event).forEach((at, axis) => {
      edges[axis].value = Math.min(at, start[axis]);
      edges[axis + 2].value = Math.max(at, start[axis]);
    });
    edges[0].dispatchEvent(new Event("input", { bubbles: true }));
  };
  frame.setPointerCapture(down.pointerId);
  frame.addEventListener("pointermove", move, { signal: dragging.signal });
  frame.addEventListener("lostpointercapture", () => dragging.abort(), { once: true });
}
