// With a validator, Swagger UI would send our document's address to another host.
// It draws only the routes on the screen, so the browser's own search would miss the others.
const { url } = document.getElementById("docs").dataset;
SwaggerUIBundle({ url, dom_id: "#docs", validatorUrl: null, filter: true });
