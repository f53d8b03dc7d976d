// The one place where a page tells the user that something went wrong.

const box = document.getElementById("notice-box");
const notice = document.getElementById("notice");
const tryAgain = document.getElementById("try-again");

export const NO_REPLY = "morelike does not answer. Check that it is still running.";

// With `retry`, the notice has a button that calls it.
export function showNotice(message, retry = null) {
  notice.textContent = message;
  tryAgain.hidden = !retry;
  tryAgain.onclick = retry;
  hideNotice();
  // An open dialog makes all that is outside it inert, the notice's buttons included.
  (document.querySelector("dialog[open]") ?? document.body).append(box);
  box.showPopover();
}

export function hideNotice() {
  box.hidePopover();
  document.body.append(box);
}

// Any reply at all shows that the notice is no longer true.
export function noteReply() {
  if (notice.textContent === NO_REPLY) hideNotice();
}

export function noticeIn(html) {
  return new DOMParser().parseFromString(html, "text/html").body.textContent.trim();
}

// With `fields` it posts them. A failure's message is fit for a notice.
export async function textAt(url, fields = null) {
  const request = fields && { method: "POST", body: new URLSearchParams(fields) };
  const reply = await fetch(url, { ...request, headers: { "HX-Request": "true" } }).catch(() => null);
  if (!reply?.ok) throw new Error(reply ? noticeIn(await reply.text()) : NO_REPLY);
  return reply.text();
}
