import { showNotice, textAt } from "./notice.js";

// With no public address set, a link is a path. Only the browser knows the rest of its address.
for (const field of document.querySelectorAll("[data-link]")) {
  field.value = new URL(field.value, location).href;
  field.addEventListener("focus", () => field.select());
}

// A study's questions are shared out among its judges, unless the owner has typed a number.
const sharing = document.getElementById("sharing");
const { serves, judges, questions } = document.getElementById("new-link").elements;
let isTyped = false;
questions.addEventListener("input", () => (isTyped = true));

async function followThePlan() {
  const count = () => (serves.value === "many" ? judges : sharing);
  const asked = count().value;
  if (!count().checkValidity()) return;
  const planned = await textAt(`${sharing.dataset.url}?judges=${asked}`).catch((error) => showNotice(error.message));
  if (planned && !isTyped && asked === count().value) questions.value = planned;
}

if (sharing) {
  // Each judge needs a link, and making one reloads the page.
  const key = `judges of ${location.pathname}`;
  sharing.value = sessionStorage.getItem(key) ?? sharing.value;
  sharing.addEventListener("input", () => sharing.checkValidity() && sessionStorage.setItem(key, sharing.value));
  for (const field of [serves, judges, sharing]) field.addEventListener("input", followThePlan);
  followThePlan();
}
