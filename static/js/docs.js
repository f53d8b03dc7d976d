// With a validator, Swagger UI would send our document's address to another host.
const { url } = document.getElementById("docs").dataset;
SwaggerUIBundle({ url, dom_id: "#docs", validatorUrl: null });
