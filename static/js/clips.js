// A clip in the large view. If the browser cannot play it, its frames take the player's place.

const dialog = document.getElementById("viewer");

// A video's events do not bubble.
function onPlayer(name, act) {
  dialog.addEventListener(name, ({ target }) => target.matches("video") && act(target), true);
}

function noteSecond(second) {
  document.getElementById("shown-second").value = second;
}

onPlayer("error", (player) => player.classList.add("failed"));
onPlayer("timeupdate", (player) => player.matches(".failed") || noteSecond(player.currentTime));
onPlayer("loadedmetadata", (player) => {
  if (player.videoWidth) return;
  player.classList.add("failed"); // It can play only the sound.
  player.pause();
});

dialog.addEventListener("click", ({ target }) => {
  const { second, preview } = target.closest("[data-second]")?.dataset ?? {};
  if (!second) return;
  dialog.querySelector("video").currentTime = second;
  dialog.querySelector(".preview").src = preview;
  noteSecond(second);
});

dialog.addEventListener("close", () => dialog.querySelector("video")?.remove());
