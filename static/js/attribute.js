// Answering an attribute's pairs and grades.

import { howSeen } from "./stopwatch.js";
import { answerCard } from "./workspace.js";

const workspace = () => document.getElementById("workspace");
const purpose = () => workspace().className + Boolean(document.getElementById("source"));
const firstPurpose = purpose();

document.addEventListener("click", (event) => {
  const choice = event.target.closest("[data-say]")?.dataset.say;
  if (!choice) return;
  const fields = { choice, check: workspace().dataset.mode === "check", ...howSeen() };
  answerCard(choice, (question) => Object.entries({ question, ...fields }));
});

document.addEventListener("workspace:shown", () => {
  // The top bar lies outside the workspace, and it must export and keep what the page now shows.
  if (purpose() !== firstPurpose) location.reload();
  // Morphing leaves a field as the user set it, though Undo may have changed its setting.
  for (const field of document.querySelectorAll("#best input:not(:focus)")) {
    field.value = field.defaultValue;
  }
});
