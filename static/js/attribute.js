// Answering an attribute's pairs and grades.

import { answerCard } from "./workspace.js";

document.addEventListener("click", (event) => {
  const choice = event.target.closest("[data-say]")?.dataset.say;
  const check = document.getElementById("workspace").dataset.mode === "check";
  if (choice) answerCard(choice, (question) => Object.entries({ question, choice, check }));
});
