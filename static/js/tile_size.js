// The size of tiles, which this browser keeps for every page.

const KEY = "tile size";
const slider = document.getElementById("tile-size");
const apply = () => document.documentElement.style.setProperty("--zoom", 2 ** (slider.value / 3));

slider.value = localStorage.getItem(KEY) ?? slider.defaultValue;
apply();
slider.addEventListener("input", () => {
  localStorage.setItem(KEY, slider.value);
  apply();
});
