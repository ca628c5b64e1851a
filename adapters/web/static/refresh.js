// Keeps the page current by changing only what differs, so that scrolling, selection and focus stay.

const every = 2000;
let version = "";
// behind is set when a change was left out because the reader had selected that text.
let behind = false;
// touched are the folds that the reader has opened or closed.
const touched = new WeakSet();

function spare(node) {
  const selection = getSelection();
  const selected = !selection.isCollapsed && selection.getRangeAt(0).intersectsNode(node);
  behind ||= selected;
  return selected;
}

function patchText(old, fresh) {
  if (fresh.data.startsWith(old.data)) old.appendData(fresh.data.slice(old.length));
  else if (!spare(old)) old.data = fresh.data;
}

function patchAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    // What is unfolded stays so, and what the reader has folded too.
    const readers = name === "open" && (value === null || touched.has(old));
    if (readers || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
}

// A link with no id is known by its address, so that the focus is never left on one that has turned into another.
const kind = (node) => `${node.nodeName}#${node.id || (node.getAttribute?.("href") ?? "")}`;

function patchChildren(old, fresh) {
  const unclaimed = new Map();
  for (const child of old.childNodes) {
    if (!unclaimed.has(kind(child))) unclaimed.set(kind(child), []);
    unclaimed.get(kind(child)).push(child);
  }
  const pairs = [...fresh.childNodes].map((child) => [unclaimed.get(kind(child))?.shift(), child]);
  const gone = new Set([...unclaimed.values()].flat());
  for (const child of gone) if (!spare(child)) child.remove();

  let next = old.firstChild;
  for (const [kept, child] of pairs) {
    // Moving an element would reset its scrolling, so the white space before it moves instead.
    while (gone.has(next) || (kept && kept !== next && next?.data?.trim() === "")) next = next.nextSibling;
    if (!kept) old.insertBefore(child, next);
    else if (kept === next) next = next.nextSibling;
    else if (!spare(kept)) old.insertBefore(kept, next);
    if (kept) patch(kept, child);
  }
}

function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType === Node.TEXT_NODE) return patchText(old, fresh);
  if (old.id === "log-lines" && old.dataset.to === fresh.dataset.from) {
    old.dataset.to = fresh.dataset.to;
    return old.append(...fresh.childNodes);
  }
  patchAttributes(old, fresh);
  patchChildren(old, fresh);
}

// holdLog returns what puts the log back where it was. Only a reader who is at its end is taken along.
function holdLog() {
  const log = document.getElementById("log-view");
  if (!log || (log.scrollTop > -2 && !getSelection().containsNode(log, true))) return () => {};
  const fromTop = log.scrollHeight + log.scrollTop;
  return () => log.scrollTo({ top: fromTop - log.scrollHeight });
}

// holdFocus returns what gives it back to an element that has been moved, or made anew as a task in another lane is.
function holdFocus() {
  const focused = document.activeElement;
  const within = focused.parentElement?.closest("[id]")?.id;
  return () => {
    if (focused === document.activeElement) return;
    const near = focused.id ? document : document.getElementById(within);
    const again = focused.isConnected ? focused : [...(near?.querySelectorAll("[id], a, summary") ?? [])].find((other) => (focused.id ? other.id === focused.id : kind(other) === kind(focused)));
    again?.focus({ preventScroll: true });
  };
}

async function refresh() {
  const log = document.getElementById("log-lines");
  const response = await fetch(location.pathname + (log ? `?log=${log.dataset.to}` : ""), { headers: { "If-None-Match": version }, signal: AbortSignal.timeout(20_000) });
  if (response.status === 304) return;
  if (!response.headers.get("Content-Type")?.startsWith("text/html")) throw new Error(response.statusText);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  const held = [holdLog(), holdFocus()];
  behind = false;
  // While the store cannot be read, nothing is newer than what the page has.
  if (response.status === 503) patch(document.getElementById("banners"), fresh.getElementById("banners"));
  else {
    document.title = fresh.title;
    patch(document.body, fresh.body);
  }
  for (const restore of held) restore();
  version = behind ? "" : (response.headers.get("ETag") ?? "");
}

addEventListener("click", ({ target }) => {
  const summary = target.closest("summary");
  if (summary) touched.add(summary.parentElement);
});

// A hidden tab shows only its title, for which a slower pace will do.
const pause = () => new Promise((resume) => {
  setTimeout(resume, document.hidden ? 15 * every : every);
  document.onvisibilitychange = resume;
});

for (;;) {
  await pause();
  const answered = await refresh().then(() => true, () => false);
  document.documentElement.classList.toggle("gone", !answered);
}
