// What every page does: keys, notices, and the large view.

import "./clips.js";
import { NO_REPLY, hideNotice, noteReply, noticeIn, showNotice } from "./notice.js";
import { viewerIsOpening } from "./viewer.js";

const SHARE_IN_SIGHT = 0.7;
const helpButton = document.getElementById("help-button");

// A key presses the control that has it as `data-key`, in the dialog if one is open.
document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || (event.shiftKey && key === " ")) return;
  // The search box has the focus as a page opens, and no query begins with a question mark.
  const asksForHelp = key === "?" && target.matches(".query-box :placeholder-shown");
  if (target.matches("select, textarea, input:not([type=checkbox])") && !asksForHelp) return;
  if (key === "?") {
    event.preventDefault();
    return helpButton.click();
  }
  if ((key === " " || key === "Enter") && target.matches("a, button, summary, video")) return;
  if (viewerIsOpening()) return; // The key is meant for the large view, and not for the page.
  const front = ["dialog[open], .menu:popover-open", ".selecting #many", "main"]
    .map((selector) => document.querySelector(selector))
    .find(Boolean);
  const wanted = key.length === 1 ? key.toLowerCase() : key;
  const control = [...front.querySelectorAll("[data-key]")].find((c) => c.dataset.key === wanted);
  if (!control || answersUnseen(control)) return;
  event.preventDefault();
  // A key that is held down must not answer for pictures that nobody has looked at.
  if (!event.repeat || "step" in control.dataset) control.click();
});

// An open dialog makes all that is outside it inert, so the help goes into it.
helpButton.addEventListener("click", () => {
  const help = document.getElementById("help");
  const home = document.querySelector("dialog[open]") ?? document.body;
  if (help.parentNode !== home) home.append(help);
  help.togglePopover();
});

// Once the questions have been scrolled away, the arrow keys and Space scroll as on any page.
function answersUnseen(control) {
  if (!control.matches("[data-say], #batch *")) return false;
  const { top, bottom, height } = document.querySelector("#deck, #questions").getBoundingClientRect();
  const barEnd = document.querySelector(".bar").getBoundingClientRect().bottom;
  const inSight = Math.min(bottom, innerHeight) - Math.max(top, barEnd);
  return inSight < SHARE_IN_SIGHT * Math.min(height, innerHeight - barEnd);
}

document.addEventListener("click", (event) => {
  const control = event.target.closest("button, a");
  // After a mouse click, Space and Enter must keep their meaning, and not press this again.
  if (event.detail > 0 && control?.closest("#workspace") && !control.popoverTargetElement) {
    control.blur();
  }
  if (control?.dataset.fill) document.getElementById(control.dataset.fill).value = control.value;
});

let refusedControl = null;
document.addEventListener("htmx:before:swap", (event) => {
  const { response, text, sourceElement } = event.detail.ctx;
  if (response) noteReply();
  if (response?.status >= 400) {
    event.preventDefault();
    showNotice(noticeIn(text));
    refusedControl = sourceElement;
  } else if (sourceElement === refusedControl) {
    hideNotice(); // The form has been corrected, so its refusal is no longer true.
    refusedControl = null;
  }
});

document.addEventListener("htmx:after:swap", () => {
  const arrived = document.querySelector("[data-focus]");
  arrived?.removeAttribute("data-focus");
  arrived?.focus();
});

document.addEventListener("htmx:error", () => {
  // Leaving the page also breaks off its requests; by then this timer is gone.
  setTimeout(() => showNotice(NO_REPLY), 500);
});

document.addEventListener(
  "error",
  (event) => event.target.matches?.(".preview") && event.target.classList.add("failed"),
  true,
);
