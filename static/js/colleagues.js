// Only the browser knows the address under which others reach this server.
for (const field of document.querySelectorAll("[data-link]")) {
  field.value = new URL(field.value, location).href;
  field.addEventListener("focus", () => field.select());
}
