// Every page works without this. It adds a busy sign, the live decision, and line numbers.

// The sign waits a moment, so that it does not flash on a quick page.
let busyTimer;
function setBusy(busy) {
  const sign = document.querySelector("#busy");
  clearTimeout(busyTimer);
  if (busy) busyTimer = setTimeout(() => (sign.textContent = "Working…"), 250);
  else sign.textContent = "";
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href]:not([download], [target])");
  const elsewhere = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
  if (!link || elsewhere || event.defaultPrevented) return;
  const samePage = link.hash && link.pathname + link.search === location.pathname + location.search;
  if (!samePage) setBusy(true);
});
addEventListener("submit", (event) => {
  if (!event.defaultPrevented) setBusy(true);
});
// The visitor came back to this page, or stopped the next from loading.
addEventListener("pageshow", () => setBusy(false));
window.navigation?.addEventListener("navigateerror", () => setBusy(false));
// A second click cancels the first one's page, and the wait goes on.
window.navigation?.addEventListener("navigate", (event) => {
  if (!event.destination.sameDocument) setBusy(true);
});

// Typed stakes wait for the same check, and a reload would lose them.
const unchecked = document.querySelector("[data-unchecked]");
if (unchecked) {
  fetch("/checked").then(() => {
    if (document.body.classList.contains("waiting")) unchecked.remove();
    else location.reload();
  });
}

// After Back, a browser may put back choices that were never applied.
addEventListener("pageshow", () => setTimeout(() => document.querySelector("form#filters")?.reset()));

const stakes = document.querySelector("form#stakes");
if (stakes) {
  stakes.querySelector("button").hidden = true;
  let timer;
  const address = () => {
    const given = [...new FormData(stakes)].filter(([, text]) => text.trim());
    return `${location.pathname}?${new URLSearchParams(given)}`;
  };
  // New stakes may train the floors again, so only one request is out at a time.
  const refresh = async () => {
    if (document.body.classList.contains("waiting")) return;
    const url = address();
    document.body.classList.add("waiting");
    setBusy(true);
    try {
      const response = await fetch(url);
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      for (const part of document.querySelectorAll("[data-live]")) {
        part.replaceChildren(...page.getElementById(part.id).childNodes);
      }
      history.replaceState(null, "", url);
      document.body.classList.remove("waiting");
      setBusy(false);
      if (address() !== url) refresh();
    } catch {
      location.assign(address());
    }
  };
  stakes.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(refresh, 200);
  });
}

const box = document.querySelector("#pasted");
if (box) {
  const gutter = document.querySelector(".gutter");
  const number = () => {
    gutter.textContent = box.value.split("\n").map((_, place) => place + 1).join("\n") + "\n\n\n";
    gutter.scrollTop = box.scrollTop;
  };
  box.addEventListener("input", number);
  box.addEventListener("scroll", () => (gutter.scrollTop = box.scrollTop));
  number();
  const line = Number(box.dataset.line);
  if (line) {
    const lines = box.value.split("\n");
    const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
    box.focus({ preventScroll: true });
    box.setSelectionRange(start, start + (lines[line - 1] ?? "").length);
    box.scrollTop = (line - 5) * parseFloat(getComputedStyle(box).lineHeight);
  }
}
