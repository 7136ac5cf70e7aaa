// Every page works without this. It adds the live decision, and line numbers to a text box.

// After Back, a browser may put back choices that were never applied.
addEventListener("pageshow", () => setTimeout(() => document.querySelector("form#filters")?.reset()));

const stakes = document.querySelector("form#stakes");
if (stakes) {
  stakes.querySelector("button").hidden = true;
  let timer, request;
  const refresh = async () => {
    request?.abort();
    request = new AbortController();
    const given = [...new FormData(stakes)].filter(([, text]) => text.trim());
    const url = `${location.pathname}?${new URLSearchParams(given)}`;
    document.body.classList.add("waiting");
    try {
      const response = await fetch(url, { signal: request.signal });
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      for (const part of document.querySelectorAll("[data-live]")) {
        part.replaceChildren(...page.getElementById(part.id).childNodes);
      }
      history.replaceState(null, "", url);
      document.body.classList.remove("waiting");
    } catch (error) {
      if (error.name !== "AbortError") location.assign(url);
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
