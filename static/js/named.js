// What the pages of classes and of tags have in common.

import { allNames } from "./name_typing.js";
import { send, whenSaved } from "./queue.js";
import { answerCard } from "./workspace.js";

const LOOK_MS = 300; // Sooner than this, nobody has looked at a picture that came unforeseen.
export const currentCard = () => document.querySelector(".card.current");
let wasWaiting = false; // The keys ran ahead of the server, and left no picture on the screen.
let cameAt = -Infinity;

export function answerSeenCard(choice, fieldsOf) {
  const isLoading = currentCard()?.querySelector("img")?.complete === false;
  if (!currentCard() || isLoading || performance.now() - cameAt <= LOOK_MS) return;
  answerCard(choice, fieldsOf);
  wasWaiting = !currentCard();
}

// A form's box closes once its change is saved. After a refusal it stays, with what was typed.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.verb) return;
  event.preventDefault();
  const box = form.closest("[popover]");
  send(form.dataset.verb, [...new FormData(form)]);
  whenSaved(() => {
    if (box?.isConnected) box.hidePopover();
    form.reset();
  });
});

// The top bar lies outside the workspace, so its menus get the present names when they open.
// At first they choose the one that the page shows, and after that they keep the user's choice.
export function offerNames(menuId, select, then = () => {}, chosen = undefined) {
  const fixed = [...select.options];
  select.addEventListener("change", () => {
    chosen = select.value;
    then();
  });
  document.getElementById(menuId).addEventListener("beforetoggle", (event) => {
    if (event.newState !== "open") return;
    const wanted = chosen ?? document.getElementById("every-name").dataset.shown;
    const options = allNames().map(({ name }) => new Option(name, name, false, name === wanted));
    select.replaceChildren(...fixed, ...options);
    then();
  });
}

export function offerInKeep(select) {
  offerNames("keep", select, () => (document.getElementById("keep-name").value = select.value));
}

// A decided picture fades until it leaves its list. The one that takes its place gets the focus.
const resultButtons = () => [...document.querySelectorAll("#results button")];
let focusedAt = -1;
document.addEventListener("click", (event) => {
  focusedAt = event.detail === 0 ? resultButtons().indexOf(event.target.closest("button")) : -1;
  event.target.closest("button")?.closest(".case")?.classList.add("decided");
});

document.addEventListener("workspace:shown", () => {
  if (wasWaiting) cameAt = performance.now();
  wasWaiting = false;
  if (focusedAt >= 0 && document.activeElement === document.body) {
    (resultButtons()[focusedAt] ?? resultButtons().at(-1))?.focus();
  }
  focusedAt = -1;
});
