// A box with known choices: a few letters narrow them, the arrows move, and Enter takes one.

const isChoiceBox = (element) => element.matches("[role=combobox]");
const listOf = (box) => document.getElementById(box.getAttribute("aria-controls"));
const shownIn = (box) => [...listOf(box).children].filter((option) => !option.hidden);
const activeIn = (box) => listOf(box).querySelector("[aria-selected=true]");
const wordsOf = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().split(/[\s_\-/]+/).filter(Boolean);

// In a list of choices, only what follows the last semicolon is still being typed.
const typedFrom = (box) => ("list" in box.dataset ? box.value.lastIndexOf(";") + 1 : 0);

// Lower is better: the very text, its start, the starts of its words, or any parts of it.
function rank(choice, typed) {
  const words = wordsOf(choice), parts = wordsOf(typed);
  if (choice === typed) return 0;
  if (words.join(" ") === parts.join(" ")) return 1;
  if (!parts.length) return choice.includes(typed) ? 2 : Infinity;
  if (words.join(" ").startsWith(parts.join(" "))) return 2;
  if (parts.every((part) => words.some((word) => word.startsWith(part)))) return 3;
  return parts.every((part) => words.join(" ").includes(part)) ? 4 : Infinity;
}

function activate(box, option) {
  activeIn(box)?.removeAttribute("aria-selected");
  box.removeAttribute("aria-activedescendant");
  if (!option) return;
  option.setAttribute("aria-selected", "true");
  box.setAttribute("aria-activedescendant", option.id);
  option.scrollIntoView({ block: "nearest" });
}

function expand(box, open) {
  listOf(box).hidden = !open;
  box.setAttribute("aria-expanded", open);
}

function narrow(box, typed) {
  const list = listOf(box);
  const ranked = [...list.children].map((option) => [rank(option.textContent, typed), option]);
  ranked.sort(([a, one], [b, other]) => a - b || one.dataset.place - other.dataset.place);
  for (const [order, option] of ranked) {
    option.hidden = order === Infinity;
    list.append(option);
  }
  const [best] = shownIn(box);
  expand(box, Boolean(best));
  // Where any text will do, Enter must save what was typed, and not a choice that is like it.
  activate(box, typed && !("open" in box.dataset) ? best : null);
  if (typed) list.scrollIntoView({ block: "nearest" });
}

function fill(box, option) {
  const before = box.value.slice(0, typedFrom(box));
  box.value = "list" in box.dataset ? `${before} ${option.textContent}; `.trimStart() : option.textContent;
  narrow(box, "");
}

// With one field, to choose is to save. With more, it is on to the next.
function choose(box, option) {
  fill(box, option);
  if ("list" in box.dataset) return;
  const controls = [...box.form.querySelectorAll("input:not([type=hidden]), textarea, button")];
  if (controls.length === 2) return box.form.requestSubmit();
  const next = controls[controls.indexOf(box) + 1];
  next.focus();
  if (next.matches("[data-list]")) next.setSelectionRange(next.value.length, next.value.length);
  else next.select?.();
}

addEventListener("focusin", ({ target }) => {
  if (isChoiceBox(target)) narrow(target, "");
});
addEventListener("focusout", ({ target }) => {
  if (isChoiceBox(target)) expand(target, false);
});
addEventListener("input", ({ target }) => {
  if (isChoiceBox(target)) narrow(target, target.value.slice(typedFrom(target)).trim());
});

// A box that lost the focus would close its list, and move what is under the pointer.
addEventListener("mousedown", (event) => {
  if (isChoiceBox(document.activeElement) && event.target.closest(".label-choices, button")) event.preventDefault();
});
addEventListener("click", ({ target }) => {
  if (target.matches("[role=option]")) choose(target.parentElement.previousElementSibling, target);
});

addEventListener("keydown", (event) => {
  const box = event.target;
  if (!isChoiceBox(box) || event.isComposing) return;
  const active = activeIn(box), shown = shownIn(box);
  if (event.key === "ArrowDown" || event.key === "ArrowUp") {
    event.preventDefault();
    const place = shown.indexOf(active);
    activate(box, event.key === "ArrowDown" ? shown[place + 1] ?? shown[0] : shown[place - 1] ?? shown.at(-1));
  } else if (event.key === "Enter" && active) {
    event.preventDefault();
    choose(box, active);
  } else if (event.key === "Tab" && active) {
    fill(box, active);
  }
});
