// Times the question on the screen. It runs only while all its pictures have loaded and the tab is
// in sight, so neither a slow network nor the queue of answers adds to it.

let timed = null; // What the card calls its question.
let earlier = 0; // Its milliseconds before the last pause.
let since = null; // When it last began to run, or null while it is paused.

function update() {
  const card = document.querySelector(".card.current");
  if (card?.dataset.question !== timed) [timed, earlier, since] = [card?.dataset.question, 0, null];
  const pictures = [...(card?.querySelectorAll("img") ?? [])];
  const runs = card && !document.hidden && pictures.every((each) => each.complete && each.naturalWidth);
  if (since !== null) earlier += performance.now() - since;
  since = runs ? performance.now() : null;
}

// The fields that say how the question was seen. `seconds` is empty if its pictures never were.
export function howSeen() {
  update();
  const [first, second] = document.querySelectorAll(".card.current > div");
  return {
    seconds: earlier ? (earlier / 1000).toFixed(3) : "",
    stacked: second?.offsetTop > first?.offsetTop,
  };
}

new MutationObserver(update).observe(document.body, { subtree: true, childList: true, attributeFilter: ["class"] });
document.addEventListener("load", update, true);
document.addEventListener("visibilitychange", update);
update();
