// Choosing a part of a picture. The four sliders hold it, and dragging sets them.
const stage = document.getElementById("stage");
const picture = stage.querySelector("img");
const edges = [...document.querySelectorAll("#edges input")];

function draw() {
  const [left, top, right, bottom] = edges.map((edge) => edge.valueAsNumber);
  document.getElementById("part").style.inset = `${top}% ${100 - right}% ${100 - bottom}% ${left}%`;
}

function percentAt(event) {
  const { x, y, width, height } = stage.getBoundingClientRect();
  return [(100 * (event.clientX - x)) / width, (100 * (event.clientY - y)) / height];
}

let start;
stage.addEventListener("pointerdown", (event) => {
  start = percentAt(event);
  stage.setPointerCapture(event.pointerId);
});
stage.addEventListener("pointermove", (event) => {
  if (!stage.hasPointerCapture(event.pointerId)) return;
  percentAt(event).forEach((at, axis) => {
    edges[axis].value = Math.min(at, start[axis]);
    edges[axis + 2].value = Math.max(at, start[axis]);
  });
  draw();
});
document.getElementById("edges").addEventListener("input", draw);
draw();

picture.decode().then(() => {
  const shape = picture.naturalWidth / picture.naturalHeight;
  picture.style.setProperty("--shape", shape);
  picture.classList.toggle("wide", shape > 1);
});
