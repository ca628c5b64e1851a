// A command or a path is copied by a click, or by Enter or Space once it has the focus.

async function copy(code) {
  getSelection().selectAllChildren(code);
  // Where the browser refuses, the selection is left for the reader's own keys.
  if (!(await navigator.clipboard?.writeText(code.textContent).then(() => true, () => false))) return;
  getSelection().removeAllRanges();
  document.documentElement.classList.add("copied");
}

addEventListener("click", ({ target }) => target.matches(".copy") && copy(target));
addEventListener("focusout", () => document.documentElement.classList.remove("copied"));
addEventListener("keydown", (event) => {
  if (!event.target.matches?.(".copy") || !["Enter", " "].includes(event.key)) return;
  event.preventDefault();
  copy(event.target);
});
