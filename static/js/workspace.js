// Sends the user's actions to the server, in order, and morphs its reply into the page.
//
// One question at a time, the page moves on before the server has replied. Each action names the
// question that was on the screen, and each request says which one is there now, so that the reply
// keeps it there.

import { hideNotice, noticeIn, showNotice } from "./notice.js";
import { gapIsNear, leaveGap, stretchInSight } from "./stretch.js";
import { syncViewer } from "./viewer.js";

const REFRESH_MS = 3000;
const DOUBLE_CLICK_MS = 350;
const workspace = () => document.getElementById("workspace");
const currentCard = () => document.querySelector(".card.current");
let waiting = 0;
let queue = Promise.resolve();
let unsaved = []; // Actions that failed. Those queued behind them must not hide their notice.

export const isBusy = () => waiting > 0;

// `fields` is a list of [name, value]. `putBack` restores the page if the action was not saved.
export function send(action, fields = [], putBack = () => {}) {
  if (!isBusy() && action !== "refresh") unsaved = [];
  waiting += 1;
  workspace().ariaBusy = "true";
  queue = queue.then(async () => {
    try {
      const stretch = stretchInSight();
      const text = await post(action, fields, stretch).catch((fault) => {
        if (action !== "refresh") unsaved.push([action, fields, putBack]);
        showNotice(fault.message, fault.mayPass && unsaved.length ? sendAgain : null);
        putBack();
      });
      // An earlier reply is dropped: it knows nothing of the keys pressed since.
      if (text && waiting === 1) await show(text, action, stretch);
    } catch {
      showNotice("That was saved, but the page could not show it.", () => send("refresh"));
    }
    waiting -= 1;
    if (!isBusy()) workspace().ariaBusy = null;
  });
}

function sendAgain() {
  hideNotice();
  for (const action of unsaved.splice(0)) send(...action);
}

async function post(action, fields, { skipped, shown }) {
  const body = new URLSearchParams(fields);
  for (const question of document.querySelectorAll(".card.current, .questions > *")) {
    body.append("keep", question.dataset.question);
    if (question.querySelector(":checked")) body.append("marked", question.dataset.question);
  }
  body.append("skipped", skipped);
  body.append("shown", shown);
  const url = `${workspace().dataset.url}/${action}${location.search}`;
  const loss = action === "refresh" ? "" : ", so that was not saved";
  const silence = `morelike does not answer${loss}. Check that it is still running.`;
  let reply, text;
  try {
    reply = await fetch(url, { method: "POST", body, headers: { "HX-Request": "true" } });
    text = await reply.text();
  } catch {
    throw { message: silence, mayPass: true };
  }
  if (reply.ok) return text;
  throw { message: noticeIn(text) || silence, mayPass: reply.status >= 500 };
}

async function show(text, action, stretch) {
  if (action !== "refresh" && !unsaved.length) hideNotice();
  leaveGap(stretch);
  await htmx.swap({ text, target: workspace(), swap: "outerMorph" });
  document.dispatchEvent(new Event("workspace:shown"));
  if (action === "undo" || action === "redo") revealLastStep();
  if (action !== "refresh") syncViewer();
  if (gapIsNear()) send("refresh"); // The page was scrolled while it waited.
}

// An undone answer is asked again, which may take another way of answering than the address has.
function revealLastStep() {
  const url = new URL(location);
  const { mode } = workspace().dataset;
  if (mode) url.searchParams.set("mode", mode);
  history.replaceState(history.state, "", url);
  document.getElementById("last-step")?.scrollIntoView({ block: "nearest" });
}

// Answer the card on the screen, and show the next. `fieldsOf` turns its question into fields.
export function answerCard(choice, fieldsOf) {
  const card = currentCard();
  if (!card) return;
  const { question } = card.dataset;
  const copies = document.querySelectorAll(`.card[data-question="${question}"]`);
  for (const copy of copies) copy.classList.add("answered");
  // The cards fetched ahead hold for the first answer only; after that, the batch is used.
  const ahead = !isBusy() && document.querySelector(`.card[data-after="${choice}"]`);
  card.classList.remove("current");
  (ahead || document.querySelector("#deck > .card:not(.answered)"))?.classList.add("current");
  send("answer", fieldsOf(question), () => {
    for (const copy of copies) copy.classList.remove("answered");
    currentCard()?.classList.remove("current");
    card.classList.add("current");
  });
}

// A control sends its own name and value, and the hidden fields of its form.
function sendControl(control) {
  const fields = [control, ...(control.form?.querySelectorAll("[type=hidden]") ?? [])];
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
  const link = event.target.closest("a[href]:not([data-view], [target])");
  if (button) {
    sendControl(button);
  } else if (link && isBusy()) {
    event.preventDefault();
    queue.then(() => unsaved.length || location.assign(link.href));
  }
});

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

addEventListener("scroll", () => !isBusy() && gapIsNear() && send("refresh"), { passive: true });

addEventListener("beforeunload", (event) => waiting > 1 && event.preventDefault());

setInterval(() => {
  if ("changing" in workspace().dataset && !isBusy() && !document.hidden) send("refresh");
}, REFRESH_MS);
