// In a search's large view: drawing a box, and hiding where the match lies.

import { dragEdges } from "./edges.js";

const HIDES_MATCH = "hides-match";
const viewer = document.getElementById("viewer");
const edges = () => [...viewer.querySelectorAll("#box-editor [type=range]")];

function draw() {
  const [x, y, right, bottom] = edges().map((edge) => edge.valueAsNumber);
  const sides = { x, y, width: Math.max(right - x, 0), height: Math.max(bottom - y, 0) };
  for (const [name, percent] of Object.entries(sides)) {
    viewer.querySelector("#draft").setAttribute(name, `${percent}%`);
  }
}

viewer.addEventListener("pointerdown", (event) => {
  if (event.target.id !== "whole-picture") return;
  event.preventDefault(); // The focus stays on the sliders, where Enter saves the box.
  dragEdges(event, event.target, edges());
});
viewer.addEventListener("input", ({ target }) => target.closest("#box-editor") && draw());
// The button's click has sent the box. Enter on a slider clicks it too.
viewer.addEventListener("submit", (event) => {
  if (event.target.closest("#box-editor")) event.preventDefault();
});

viewer.addEventListener(
  "toggle",
  ({ target }) => {
    if (target.id !== "box-editor" || !target.open) return;
    target.querySelector("form").reset();
    draw();
    edges()[0].focus({ preventScroll: true });
    target.scrollIntoView({ block: "nearest" });
  },
  true,
);

// While a box is being drawn, Escape gives that up, and the view stays open.
viewer.addEventListener("keydown", (event) => {
  const editor = viewer.querySelector("#box-editor[open]");
  if (event.key !== "Escape" || !editor) return;
  event.preventDefault();
  editor.open = false;
  editor.querySelector("summary").focus();
});

viewer.classList.toggle(HIDES_MATCH, localStorage.getItem(HIDES_MATCH) === "true");
viewer.addEventListener("click", ({ target }) => {
  if (!target.closest("#toggle-match")) return;
  localStorage.setItem(HIDES_MATCH, viewer.classList.toggle(HIDES_MATCH));
});
