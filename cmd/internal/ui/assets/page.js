// Every page works without this script. It adds live refresh, zoom, links in pictures and copying.

/**
 * Makes an element like its newer self, touching only what differs, so that scroll, focus and selection stay.
 * @param {Node} old
 * @param {Node} fresh
 */
function morph(old, fresh) {
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old instanceof HTMLFormElement) return; // it holds what the visitor has typed
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || name === "style" || value === old.getAttribute(name)) continue; // the visitor set these two
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const wanted = [...fresh.childNodes];
  const keys = new Set(wanted.map(keyOf));
  let next = old.firstChild;
  for (const node of wanted) {
    const match = counterpart(next, node, keys);
    if (!match) {
      old.insertBefore(node, next);
      continue;
    }
    next = removeUpTo(next, match);
    morph(match, node);
  }
  removeUpTo(next, null);
}

/** @param {Node} node */
function keyOf(node) {
  return node instanceof Element ? node.id : "";
}

/**
 * Finds what a fresh node was among the old siblings. One without an id passes no sibling that will be needed.
 * @param {ChildNode | null} first
 * @param {Node} fresh
 * @param {Set<string>} keys
 */
function counterpart(first, fresh, keys) {
  const key = keyOf(fresh);
  for (let old = first; old; old = old.nextSibling) {
    if (old.nodeName === fresh.nodeName && keyOf(old) === key) return old;
    if (!key && (!keyOf(old) || keys.has(keyOf(old)))) break;
  }
  return null;
}

/**
 * Removes siblings before the last, and returns the one after it.
 * @param {ChildNode | null} first
 * @param {ChildNode | null} last
 */
function removeUpTo(first, last) {
  while (first && first !== last) {
    const gone = first;
    first = first.nextSibling;
    gone.remove();
  }
  return last?.nextSibling ?? null;
}

/** Fetches the page again for as long as it asks for that. */
async function keepFresh() {
  const main = document.querySelector("main");
  let took = 0;
  while (main?.dataset.refresh) {
    // A page that is costly to make is asked for less often, so as not to slow the run that it shows.
    await new Promise((wake) => setTimeout(wake, Math.max(1000 * Number(main.dataset.refresh), 5 * took)));
    if (document.hidden) continue;
    const started = performance.now();
    const fresh = await fetch(location.href)
      .then(async (reply) => (reply.ok ? new DOMParser().parseFromString(await reply.text(), "text/html") : null))
      .catch(() => null);
    took = performance.now() - started;
    const freshMain = fresh?.querySelector("main");
    document.getElementById("stale")?.toggleAttribute("hidden", Boolean(freshMain));
    if (fresh && freshMain) {
      morph(main, freshMain);
      document.title = fresh.title;
    }
  }
}

/**
 * Scales a picture about the middle of its view.
 * @param {Element} view
 * @param {string} how "in", "out", "actual" or "fit"
 */
function zoom(view, how) {
  const svg = view.querySelector("svg");
  if (!svg) return;
  const { width, height } = svg.viewBox.baseVal;
  const now = svg.getBoundingClientRect().width / width;
  const room = parseFloat(getComputedStyle(view).maxHeight) - view.clientTop - 1;
  const fit = Math.min(1, view.getBoundingClientRect().width / width, room / height);
  const scale = Math.min(3, Math.max(fit, { in: now * 1.3, out: now / 1.3, actual: 1 }[how] ?? fit));
  const x = (view.scrollLeft + view.clientWidth / 2) / now;
  const y = (view.scrollTop + view.clientHeight / 2) / now;
  svg.style.width = `${Math.floor(width * scale)}px`;
  view.scrollTo(x * scale - view.clientWidth / 2, y * scale - view.clientHeight / 2);
}

/**
 * Fits a picture's width while it stays readable, and brings what matters most into view.
 * @param {Element} view
 */
function frame(view) {
  const svg = view.querySelector("svg");
  if (!svg) return;
  const { width } = svg.viewBox.baseVal;
  if (width > view.clientWidth) svg.style.width = `${Math.max(view.clientWidth, width * 0.75)}px`;
  const wanted = [".node.state-failed", ".state-failed", ".node.state-running", ".start", ".node"];
  const target = wanted.map((selector) => svg.querySelector(selector)).find(Boolean)?.getBoundingClientRect();
  if (!target) return;
  const corner = view.getBoundingClientRect();
  const top = target.top - corner.top;
  view.scrollTo(
    target.left - corner.left + (target.width - view.clientWidth) / 2,
    top + target.height > view.clientHeight ? top - view.clientHeight / 2 : 0,
  );
}

document.addEventListener("click", async ({ target }) => {
  if (!(target instanceof Element)) return;
  const button = target.closest("button");
  const view = button?.closest("figure")?.querySelector(".view");
  if (view && button?.dataset.zoom) zoom(view, button.dataset.zoom);
  const command = button?.previousElementSibling;
  if (command && button?.matches(".copy")) {
    getSelection()?.selectAllChildren(command);
    // Without HTTPS there is no clipboard, and the text stays selected for Ctrl-C.
    await navigator.clipboard?.writeText(command.textContent ?? "").then(() => (button.textContent = "Copied"), () => {});
  }
  const href = target.closest(".picture .node, .picture .group")?.getAttribute("data-href");
  if (href) location.assign(href);
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || document.activeElement?.matches("input, textarea, select")) return;
  event.preventDefault();
  document.getElementById("search")?.focus();
});

document.documentElement.classList.add("scripted");
document.querySelectorAll("figure .view").forEach(frame);
await keepFresh();
