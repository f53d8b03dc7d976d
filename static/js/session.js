// Answering a search's questions, in the grid or one by one.

import { answerCard, send } from "./workspace.js";

document.addEventListener("click", (event) => {
  const choice = event.target.closest("[data-say]")?.dataset.say;
  if (choice) answerCard(choice, (id) => [[choice, id]]);
});

// A picture in the grid is marked yes or no, and never both.
document.addEventListener("change", ({ target }) => {
  for (const box of target.closest("#questions > .tile")?.querySelectorAll("input") ?? []) {
    if (box !== target) box.checked = false;
  }
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.getAttribute("id") !== "batch") return;
  event.preventDefault();
  if (form.inert) return;
  const fields = [...form.querySelectorAll("[data-question]")].map((tile) => [
    tile.querySelector("input:checked")?.name ?? event.submitter.value,
    tile.dataset.question,
  ]);
  form.inert = true; // Until the reply brings the next batch.
  send("answer", fields, () => (form.inert = false));
});
