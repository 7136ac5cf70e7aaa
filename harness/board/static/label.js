// Keys for the Label page. Each does what a button does, so the page works without this.

// The same press again this soon after a new pack appears cannot be about that pack.
const UNREAD_MS = 350;
const RENEW_MS = 30_000;
const SIGN_MS = 1500;
let sending = false;
let signTimer;
let lastPress = "";
let unreadUntil = 0;

// A double click, or a key that bounces or is held. It stays one until there is a pause.
function isEcho(press) {
  const echo = press === lastPress && (sending || performance.now() < unreadUntil);
  lastPress = press;
  if (echo) unreadUntil = performance.now() + UNREAD_MS;
  return echo;
}

// The sign outlives a change of pack, since that is when presses are ignored.
function showIgnored() {
  document.body.classList.add("ignored");
  clearTimeout(signTimer);
  signTimer = setTimeout(() => document.body.classList.remove("ignored"), SIGN_MS);
}

// Only the middle of the page is replaced, which is quicker than loading all of it.
async function send(form, button) {
  const body = new URLSearchParams(new FormData(form, button));
  const response = await fetch(form.action, { method: "POST", body });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  document.querySelector("main").replaceWith(page.querySelector("main"));
  // A form's address names no pack to undo, so a copy of it in a new tab gets a pack of its own.
  history.replaceState(null, "", document.querySelector("main form")?.action ?? response.url);
  unreadUntil = performance.now() + UNREAD_MS;
  scrollTo(0, 0);
  const mistyped = !response.ok && form.matches(".label-typed");
  if (mistyped && firstBox()) firstBox().focus();
  else document.querySelector("#pack-id, [autofocus]")?.focus({ preventScroll: true });
}

function firstBox() {
  return document.querySelector(".label-typed :is(input:not([type=hidden]), textarea)");
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (sending) return showIgnored();
  sending = true;
  setBusy(true);
  try {
    await send(event.target, event.submitter);
  } catch {
    document.querySelector("#unsent").hidden = false;
    scrollTo(0, 0);
  } finally {
    sending = false;
    setBusy(false);
  }
});

// This sees a click first, since the next pack may have put anything under the pointer.
addEventListener("click", (event) => {
  const byPointer = event.detail > 0;
  if (byPointer && (isEcho("pointer") || event.detail > 1)) {
    event.preventDefault();
    event.stopPropagation();
    showIgnored();
  }
}, { capture: true });

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const echo = isEcho(event.key) || event.repeat;
  if (echo && event.key === "Enter") {
    event.preventDefault();
    event.stopPropagation();
    showIgnored();
    return;
  }
  if (event.target.matches("input, textarea")) {
    if (event.key === "Escape") event.target.closest("details").querySelector("summary").focus();
    return;
  }
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!control) return;
  event.preventDefault();
  if (echo) return showIgnored();
  if (control.tagName !== "SUMMARY") return control.click();
  control.parentElement.open = true;
  firstBox().focus();
  firstBox().select();
}, { capture: true });

// While this tab shows a pack, the board gives it to no other.
function tellBoard(what) {
  const desk = document.querySelector("[data-hold]");
  if (!desk) return;
  const body = new URLSearchParams(new FormData(desk.querySelector("form")));
  body.set(what, "");
  navigator.sendBeacon(desk.dataset.hold, body);
}
setInterval(() => tellBoard("renew"), RENEW_MS);
addEventListener("pagehide", () => tellBoard("release"));
