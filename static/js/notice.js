// The one place where a page tells the user that something went wrong.

const box = document.getElementById("notice-box");
const notice = document.getElementById("notice");

export function showNotice(message) {
  notice.textContent = message;
  box.hidePopover();
  box.showPopover(); // Anew, so that it lies above an open dialog.
}

export function hideNotice() {
  box.hidePopover();
}

export function noticeIn(html) {
  return new DOMParser().parseFromString(html, "text/html").body.textContent;
}
