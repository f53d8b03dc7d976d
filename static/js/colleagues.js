// With no public address set, a link is a path. Only the browser knows the rest of its address.
for (const field of document.querySelectorAll("[data-link]")) {
  field.value = new URL(field.value, location).href;
  field.addEventListener("focus", () => field.select());
}
