// Keys for the Label page. Each does what a button does, so the page works without this.
let sending = false;

// Only the middle of the page is replaced, which is quicker than loading all of it.
async function send(form, button) {
  const body = new URLSearchParams(new FormData(form, button));
  const response = await fetch(form.action, { method: "POST", body });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  // After a restart, the board answers with a page that offers to send the form again.
  document.querySelector("main").replaceWith(page.querySelector("main"));
  history.replaceState(null, "", response.url);
  scrollTo(0, 0);
  const next = document.querySelector("[autofocus]") ?? document.querySelector("#pack-id");
  next?.focus({ preventScroll: true });
}

addEventListener("submit", async (event) => {
  event.preventDefault();
  // A second press must not label the same pack again while the next is on its way.
  if (sending) return;
  sending = true;
  try {
    await send(event.target, event.submitter);
  } catch {
    document.querySelector("#unsent").hidden = false;
  } finally {
    sending = false;
  }
});

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.target.matches("input, textarea")) {
    if (event.key === "Escape") event.target.closest("details").querySelector("summary").focus();
    return;
  }
  const key = CSS.escape(event.key.toLowerCase());
  const control = document.querySelector(`[aria-keyshortcuts="${key}"]`);
  if (!control) return;
  event.preventDefault();
  if (control.tagName !== "SUMMARY") return control.click();
  control.parentElement.open = true;
  const field = control.parentElement.querySelector("input:not([type=hidden]), textarea");
  field.focus();
  field.select();
});
