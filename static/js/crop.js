// The page on which a picture is cropped.

import { dragEdges } from "./edges.js";

const stage = document.getElementById("stage");
const picture = stage.querySelector("img");
const edges = [...document.querySelectorAll("#edges input")];

function draw() {
  const [left, top, right, bottom] = edges.map((edge) => edge.valueAsNumber);
  document.getElementById("part").style.inset = `${top}% ${100 - right}% ${100 - bottom}% ${left}%`;
}

stage.addEventListener("pointerdown", (event) => dragEdges(event, stage, edges));
document.getElementById("edges").addEventListener("input", draw);
draw();

picture.decode().then(() => {
  const shape = picture.naturalWidth / picture.naturalHeight;
  picture.style.setProperty("--shape", shape);
  picture.classList.toggle("wide", shape > 1);
});
