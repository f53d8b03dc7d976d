// The page that a colleague's link opens: its answers, and its large view.

import "./finding.js";
import { howSeen } from "./stopwatch.js";
import { ticked } from "./ticks.js";
import { answerCard } from "./workspace.js";
import { isZoomed, zoomIn, zoomOut } from "./zoom.js";

const dialog = document.getElementById("enlarged");
const large = dialog.querySelector("img");
let pictures = []; // The addresses of those that the large view can turn to.
let place = 0;

function show(wanted) {
  if (!pictures[wanted]) return;
  place = wanted;
  zoomOut();
  large.src = pictures[place];
  for (const button of dialog.querySelectorAll("[data-turn]")) {
    button.hidden = !pictures[place + Number(button.dataset.turn)];
  }
  if (!dialog.open) dialog.showModal();
  large.parentElement.focus();
}

function answer(choice) {
  const fields = { choice, ...howSeen(), menu: document.getElementById("workspace").dataset.menu };
  // A class's name may hold any character, and answerCard puts the choice in a selector.
  answerCard(CSS.escape(choice), (question) => Object.entries({ question, ...fields }));
}

document.addEventListener("click", ({ target }) => {
  const control = target.closest("button");
  const { say: choice, enlarge, turn } = control?.dataset ?? {};
  if (choice) {
    // In quotation marks, a tag's name may hold any character.
    const names = ticked().map(({ name }) => `"${name.replaceAll('"', '""')}"`);
    answer(control.id === "save-ticks" ? names.join(", ") || "(none)" : choice);
  } else if (enlarge) {
    const group = control.closest("[data-pictures]") ?? document.querySelector(".card.current");
    pictures = [...(group?.querySelectorAll("img") ?? [])].map((picture) => picture.src);
    show(Number(enlarge));
  } else if (turn) {
    show(place + Number(turn));
  } else if (control?.matches(".zoom-button") || target.closest(".zoom")) {
    if (isZoomed()) zoomOut();
    else zoomIn([large.parentElement], () => [0.5, 0.5]);
  } else if (dialog.contains(target)) {
    dialog.close();
  }
});

// On a phone, the picture is wider than the screen. Start at its middle.
large.addEventListener("load", () => large.scrollIntoView({ block: "center", inline: "center" }));
