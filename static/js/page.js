// What every page does: keys, notices, and the large view.

import { noticeIn, showNotice } from "./notice.js";
import "./viewer.js";

// A key presses the control that has it as `data-key`, in the dialog if one is open.
document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches("select, textarea, input:not([type=checkbox])")) return;
  if ((key === " " || key === "Enter") && target.matches("a, button, summary")) return;
  const scope = document.querySelector("dialog[open], .menu:popover-open") ?? document.querySelector("main");
  const wanted = key.length === 1 ? key.toLowerCase() : key;
  const control = [...scope.querySelectorAll("[data-key]")].find((c) => c.dataset.key === wanted);
  if (!control) return;
  event.preventDefault();
  // A key that is held down must not answer for pictures that nobody has looked at.
  if (!event.repeat || "step" in control.dataset) control.click();
});

document.addEventListener("click", (event) => {
  const control = event.target.closest("button, a");
  // After a mouse click, Space and Enter must keep their meaning, and not press this again.
  if (event.detail > 0 && control?.closest("#workspace") && !control.popoverTargetElement) {
    control.blur();
  }
  if (control?.dataset.fill) document.getElementById(control.dataset.fill).value = control.value;
});

document.addEventListener("htmx:before:swap", (event) => {
  const { response, text } = event.detail.ctx;
  if (response?.status >= 400) {
    event.preventDefault();
    showNotice(noticeIn(text));
  }
});

document.addEventListener("htmx:after:swap", () => {
  const arrived = document.querySelector("[data-focus]");
  arrived?.removeAttribute("data-focus");
  arrived?.focus();
});

document.addEventListener("htmx:error", () => {
  // Leaving the page also breaks off its requests; by then this timer is gone.
  setTimeout(() => showNotice("morelike does not answer. Check that it is still running."), 500);
});

document.addEventListener(
  "error",
  (event) => event.target.matches?.(".preview") && event.target.classList.add("failed"),
  true,
);

// Answers are a table, and not a list of files.
document.getElementById("scope")?.addEventListener("change", ({ target }) => {
  const format = document.getElementById("format");
  for (const option of format.querySelectorAll("[data-files]")) {
    option.disabled = target.value === "answers";
  }
  if (format.selectedOptions[0].disabled) format.value = "csv";
});
