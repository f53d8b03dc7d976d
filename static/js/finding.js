// Among many classes, typing narrows the buttons, and Enter presses the one that fits best.

const field = () => document.getElementById("find");
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").trim().toLowerCase();

function narrow() {
  if (!field()) return;
  const typed = plain(field().value);
  const buttons = [...document.querySelectorAll("#choices [data-say]")];
  const where = (fits) => buttons.find((button) => fits(plain(button.dataset.say)));
  const best =
    where((name) => name === typed) ??
    where((name) => name.startsWith(typed)) ??
    where((name) => name.includes(typed));
  for (const button of buttons) {
    button.hidden = !plain(button.dataset.say).includes(typed);
    button.classList.toggle("found", Boolean(typed) && button === best);
  }
  document.getElementById("no-class").hidden = Boolean(best);
  document.querySelector("#choices .found")?.scrollIntoView({ block: "nearest" });
}

document.addEventListener("input", narrow);
document.addEventListener("workspace:shown", narrow);

document.addEventListener("keydown", ({ key, target, repeat, isComposing }) => {
  if (key !== "Enter" || target !== field() || repeat || isComposing) return;
  document.querySelector("#choices .found")?.click();
});

document.addEventListener("click", ({ target, pointerType }) => {
  if (!field() || !target.closest("[data-say], #undo")) return;
  field().value = "";
  narrow();
  if (pointerType !== "touch") field().focus(); // A phone's keyboard would cover the picture.
});
