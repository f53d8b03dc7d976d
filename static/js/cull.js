// A cull's page. A mark shows at once, and accepting sends the verdicts that are on the screen.

import { isReversing, send } from "./queue.js";
import "./workspace.js";
import { isZoomed, spotAt, zoomIn, zoomOut } from "./zoom.js";

const workspace = () => document.getElementById("workspace");
const card = () => document.querySelector(".card.current");
const frames = () => [...(card()?.querySelectorAll(".frame") ?? [])];
const chosen = () => card()?.querySelector(".frame[aria-current]");
const idOf = (element) => element.closest(".frame").dataset.image;
const spots = new Map(); // For the frames of each stack, a promise of where to zoom.
let chosenId = new URLSearchParams(location.search).get("stack");
let wantsZoom = false;
let zoomedOn = null;

function choose(frame) {
  for (const each of document.querySelectorAll(".frame[aria-current]")) each.ariaCurrent = null;
  if (!frame) return;
  frame.ariaCurrent = "true";
  chosenId = frame.dataset.image;
  const list = frame.parentElement;
  const { offsetTop, offsetHeight } = frame;
  list.scrollTop = Math.min(Math.max(list.scrollTop, offsetTop + offsetHeight - list.clientHeight), offsetTop);
  for (const button of document.querySelectorAll("#controls [data-say]")) {
    const { say } = button.dataset;
    button.classList.toggle("lit", say > 0 && say <= frame.dataset.stars);
  }
}

const namesOf = (stack) => [...stack.querySelectorAll(".frame")].map(idOf).join();

function spotsOf(stack) {
  if (!spots.has(namesOf(stack))) {
    const url = `${workspace().dataset.url}/spots/${idOf(stack.querySelector("[data-best]"))}`;
    const reply = fetch(url).then((each) => (each.ok ? each.json() : {}));
    spots.set(namesOf(stack), reply.catch(() => ({})));
  }
  return spots.get(namesOf(stack));
}

// With a click, it zooms there. Otherwise it starts where the best frame is in focus.
async function zoom(click) {
  document.getElementById("zoom-all")?.setAttribute("aria-pressed", wantsZoom);
  const stack = wantsZoom && card();
  const names = stack ? namesOf(stack) : null;
  if (names === zoomedOn && isZoomed()) return;
  zoomOut();
  zoomedOn = names;
  if (!stack) return;
  const found = await spotsOf(stack);
  if (names !== zoomedOn) return;
  const spotOf = (box) => found[idOf(box)] ?? [0.5, 0.5];
  const box = click?.target.closest(".large");
  const from = box && spotAt(box, click).map((share, axis) => share - spotOf(box)[axis]);
  zoomIn([...stack.querySelectorAll(".large")], spotOf, from ?? undefined);
  for (const next of document.querySelectorAll(".card.ahead:nth-child(-n + 3) .frame:nth-child(-n + 6) .zoom")) {
    new Image().src = next.dataset.full;
  }
}

function arrive() {
  choose(frames().find((frame) => frame.dataset.image === chosenId) ?? card()?.querySelector("[data-best]"));
  const url = new URL(location);
  if (card()) url.searchParams.set("stack", card().dataset.question);
  else url.searchParams.delete("stack");
  history.replaceState(history.state, "", url);
  for (const stack of document.querySelectorAll(".card.current, .card.ahead")) spotsOf(stack);
  zoom();
}

// Returns a function that turns back.
function turn(role) {
  const [left, next] = [card(), document.querySelector(`.card.${role}`)];
  const show = (from, to) => {
    from?.classList.remove("current");
    to?.classList.replace(role, "current") || to?.classList.add("current");
    arrive();
  };
  show(left, next);
  return () => show(card(), left);
}

// This is what the server will say too: a chosen keeper takes the place of a guessed one.
function mark(frame, verdict, stars) {
  const open = frames().filter((each) => each !== frame && !("answered" in each.dataset));
  const before = frames().map((each) => [each, { ...each.dataset }]);
  Object.assign(frame.dataset, { verdict, answered: "" }, stars && { stars });
  if (verdict === "keep") {
    const guessed = open.filter(({ dataset }) => dataset.verdict === "keep" && !("held" in dataset));
    for (const each of guessed) each.dataset.verdict = "spare";
  } else if (open.length && !frames().some((each) => each.dataset.verdict === "keep")) {
    open.sort((one, other) => other.dataset.score - one.dataset.score)[0].dataset.verdict = "keep";
  }
  choose(frame);
  const fields = [[`to_${verdict}`, frame.dataset.image], ...(stars ? [["stars", stars]] : [])];
  send("answer", fields, () => {
    for (const [each, was] of before) {
      delete each.dataset.answered;
      Object.assign(each.dataset, was);
    }
  });
}

function say(word) {
  const frame = chosen();
  if (!frame || isReversing()) return;
  if (word === "accept") {
    const fields = frames().map(({ dataset }) => [`to_${dataset.verdict}`, dataset.image]);
    send("answer", fields, turn("ahead"));
  } else if (isNaN(word)) {
    mark(frame, word);
  } else {
    mark(frame, word > 0 ? "keep" : frame.dataset.verdict, word);
  }
}

document.addEventListener("click", (event) => {
  const { target } = event;
  if (!target.closest("#ask") || target.closest("[data-view]")) return;
  const button = target.closest("button");
  const { say: word, turn: role, stepFrame, restack, unzoom } = button?.dataset ?? {};
  const frame = target.closest(".frame");
  if (word) {
    say(word);
  } else if (role && document.querySelector(`.card.${role}`)) {
    turn(role);
    send("refresh");
  } else if (stepFrame) {
    choose(frames()[frames().indexOf(chosen()) + Number(stepFrame)] ?? chosen());
  } else if (restack && chosen()) {
    document.getElementById("stack-menu").hidePopover();
    send(restack, [["image_id", chosenId], ["side", button.value || "after"]]);
  } else if (frame && frame !== chosen()) {
    choose(frame);
  } else if (target.closest(".large") || button?.id === "zoom-all" || unzoom === "") {
    wantsZoom = !wantsZoom && unzoom !== "";
    zoom(event);
  }
});

document.addEventListener("workspace:shown", arrive);
// The large view has a zoom of its own, which ends this one.
document.getElementById("viewer").addEventListener("close", () => zoom());
arrive();
