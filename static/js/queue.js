// Sends the user's actions to the server, in order, and morphs its last reply into the page.

import { NO_REPLY, hideNotice, noteReply, noticeIn, showNotice } from "./notice.js";
import { gapIsNear, leaveGap, stretchInSight } from "./stretch.js";
import { syncViewer } from "./viewer.js";

const HOW_ANSWERED = ["choice", "seconds", "stacked", "menu"]; // Other fields say what was asked.
const workspace = () => document.getElementById("workspace");
const reverses = (action) => action === "undo" || action === "redo";
const waiting = []; // The names of the actions in the queue.
let queue = Promise.resolve();
let isBehind = false; // A reply has been dropped, since it knew nothing of the keys pressed after it.
let wasRefused = false; // Those queued behind a refused action must not hide its notice.
// The actions that may not have arrived, by what each is about. Their notice stays until each has
// been sent again or replaced, or until it is dismissed.
const unsaved = new Map();

export const isBusy = () => waiting.length > 0;
// An undo is about to change the question, so an answer now would go to the wrong one.
export const isReversing = () => waiting.some(reverses);

export function whenSaved(proceed) {
  queue.then(() => wasRefused || unsaved.size || proceed());
}

// `fields` is a list of [name, value]. `putBack` restores the page if the action was not saved.
export function send(action, fields = [], putBack = () => {}) {
  if (!isBusy() && action !== "refresh") wasRefused = false;
  const ids = fields.filter(([name]) => !HOW_ANSWERED.includes(name)).map(([, value]) => value);
  const about = /^(answer|decide)/.test(action) ? String(ids) : action;
  const { stepId } = workspace().dataset;
  waiting.push(action);
  workspace().ariaBusy = "true";
  queue = queue.then(async () => {
    try {
      unsaved.delete(about);
      const stretch = stretchInSight();
      const text = await post(action, fields, { ...stretch, stepId }).catch((fault) => {
        // An undo that did arrive must not be repeated, so it is enough to look again.
        const again = reverses(action) ? ["refresh"] : [action, fields, putBack];
        if (fault.mayPass && action !== "refresh") unsaved.set(about, again);
        wasRefused ||= !fault.mayPass;
        showNotice(fault.message, unsaved.size ? sendAgain : null);
        putBack();
      });
      isBehind = Boolean(text) || (isBehind && action !== "refresh");
      if (text && waiting.length === 1) await show(text, action, stretch);
    } catch {
      isBehind = false;
      showNotice("That was saved, but the page could not show it.", sendAgain);
    }
    waiting.shift();
    if (isBusy()) return;
    if (isBehind) send("refresh");
    else workspace().ariaBusy = null;
  });
}

function sendAgain() {
  hideNotice();
  for (const action of unsaved.size ? [...unsaved.values()] : [["refresh"]]) send(...action);
}

async function post(action, fields, { skipped, shown, stepId }) {
  const body = new URLSearchParams(fields);
  for (const question of document.querySelectorAll(".card.current, .questions > *")) {
    body.append("keep", question.dataset.question);
    if (question.querySelector(":checked")) body.append("marked", question.dataset.question);
  }
  body.append("skipped", skipped);
  body.append("shown", shown);
  if (stepId) body.append("step_id", stepId);
  const url = `${workspace().dataset.url}/${action}${location.search}`;
  const silence = action === "refresh" ? NO_REPLY : `That was perhaps not saved: ${NO_REPLY}`;
  let reply, text;
  try {
    reply = await fetch(url, { method: "POST", body, headers: { "HX-Request": "true" } });
    text = await reply.text();
  } catch {
    throw { message: silence, mayPass: true };
  }
  noteReply();
  if (reply.ok) return text;
  throw { message: noticeIn(text) || silence, mayPass: reply.status >= 500 };
}

async function show(text, action, stretch) {
  isBehind = false;
  if (action !== "refresh" && !unsaved.size && !wasRefused) hideNotice();
  leaveGap(stretch);
  await htmx.swap({ text, target: workspace(), swap: "outerMorph" });
  document.dispatchEvent(new Event("workspace:shown"));
  if (reverses(action)) revealLastStep();
  if (action !== "refresh") syncViewer();
  // Morphing leaves a field as it was typed, though the server may have settled on another value.
  for (const field of document.querySelectorAll(`input[data-action="${action}"]`)) {
    field.value = field.defaultValue;
  }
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

document.getElementById("dismiss").addEventListener("click", () => unsaved.clear());

addEventListener("scroll", () => !isBusy() && gapIsNear() && send("refresh"), { passive: true });

addEventListener("beforeunload", (event) => {
  if (waiting.length > 1 || unsaved.size) event.preventDefault();
});
