// Answering a search's questions one by one. grid.js has the grid.

import "./boxes.js";
import "./grid.js";
import "./query.js";
import { answerCard } from "./workspace.js";

document.addEventListener("click", (event) => {
  const choice = event.target.closest("[data-say]")?.dataset.say;
  if (choice) answerCard(choice, (id) => [[choice, id]]);
});
