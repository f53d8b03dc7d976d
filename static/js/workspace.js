// Turns clicks and keys on a page with questions into actions, which queue.js sends.
//
// One question at a time, the page moves on before the server has replied. Each action names the
// question that was on the screen, and each request says which one is there now, so that the reply
// keeps it there.

import { isBusy, isReversing, send, whenSaved } from "./queue.js";

const REFRESH_MS = 3000;
const DOUBLE_CLICK_MS = 350;
const LEAVING = "a[href]:not([data-view], [target]), button[hx-get], button[hx-post]";
const workspace = () => document.getElementById("workspace");
const currentCard = () => document.querySelector(".card.current");

// Answer the card on the screen, and show the next. `fieldsOf` turns its question into fields.
export function answerCard(choice, fieldsOf) {
  const card = currentCard();
  if (!card || isReversing()) return;
  const { question } = card.dataset;
  const copies = document.querySelectorAll(`.card[data-question="${question}"]`);
  for (const copy of copies) copy.classList.add("answered");
  // The cards fetched ahead hold for the first answer only; after that, the batch is used.
  const ahead = !isBusy() && document.querySelector(`.card[data-after="${choice}"]`);
  card.classList.remove("current");
  (ahead || document.querySelector("#deck > .card:not(.answered)"))?.classList.add("current");
  document.dispatchEvent(new Event("card:shown"));
  send("answer", fieldsOf(question), () => {
    for (const copy of copies) copy.classList.remove("answered");
    currentCard()?.classList.remove("current");
    card.classList.add("current");
    document.dispatchEvent(new Event("card:shown"));
  });
}

// A control sends its own name and value, and the hidden fields and sliders of its form.
function sendControl(control) {
  const fields = [control, ...(control.form?.querySelectorAll("[type=hidden], [type=range]") ?? [])];
  send(
    control.dataset.action,
    fields.filter((field) => field.name).map((field) => [field.name, field.value]),
  );
}

// The second click of a double click would land on whatever has moved under the pointer. Quick
// answers on one button count as clicks in a row too, so the time between them decides.
let lastClick = 0;
document.addEventListener(
  "click",
  (event) => {
    const hasty = event.detail > 1 && event.timeStamp - lastClick < DOUBLE_CLICK_MS;
    lastClick = event.timeStamp;
    if (hasty && event.target.closest("#workspace button")) {
      event.preventDefault();
      event.stopPropagation();
    }
  },
  true,
);

document.addEventListener("click", (event) => {
  const button = event.target.closest("button[data-action]");
  if (button) sendControl(button);
});

// Links, exports and other requests wait for the queue, or they would miss its answers.
function holdBack(event) {
  const selector = event.type === "submit" ? "form[hx-get], form[hx-post]" : LEAVING;
  const control = isBusy() && event.target.closest(selector);
  if (!control) return;
  event.preventDefault();
  event.stopPropagation();
  const { href } = control;
  if (href) whenSaved(() => location.assign(href));
  else whenSaved(() => (event.type === "submit" ? control.requestSubmit() : control.click()));
}
document.addEventListener("click", holdBack, true);
document.addEventListener("submit", holdBack, true);

document.addEventListener("change", ({ target }) => {
  if (!target.dataset.action) return;
  sendControl(target);
  if (pointerWasLast) target.blur();
});

// A menu chosen with the mouse gives the keys back; one chosen with the keys keeps the focus.
let pointerWasLast = false;
document.addEventListener("pointerdown", () => (pointerWasLast = true));
document.addEventListener("keydown", () => (pointerWasLast = false));

// An import changes the answers, however its box is closed afterwards.
document.addEventListener("imported", () => send("refresh"));

setInterval(() => {
  if ("changing" in workspace().dataset && !isBusy() && !document.hidden) send("refresh");
}, REFRESH_MS);
