// Keeps every element with `data-live` and an id current, and asks before a form with `data-confirm` is sent.

const POLL_MILLISECONDS = 1500;
let seen = null;

// Replacing an element would lose what is being typed in it, and the keyboard's place.
function isInUse(element) {
  const typing = element.contains(document.activeElement) && document.activeElement.matches("input, textarea, select");
  return typing || element.querySelector("details[open] form") !== null;
}

/** Resolves to whether every live element is now current. */
export async function refresh() {
  const response = await fetch(location.href);
  if (!response.ok || response.redirected) return false;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  let isCurrent = true;
  for (const element of document.querySelectorAll("[data-live][id]")) {
    const twin = fresh.getElementById(element.id);
    if (!twin || twin.innerHTML === element.innerHTML) continue;
    if (isInUse(element)) {
      isCurrent = false;
      continue;
    }
    const focused = element.contains(document.activeElement) ? document.activeElement.getAttribute("href") : null;
    element.replaceChildren(...twin.childNodes);
    if (focused) element.querySelector(`[href="${CSS.escape(focused)}"]`)?.focus();
    element.dispatchEvent(new CustomEvent("live", { bubbles: true }));
  }
  return isCurrent;
}

async function poll() {
  try {
    if (!document.hidden) {
      const response = await fetch("/live");
      if (response.redirected) return location.assign("/login");
      const mark = await response.text();
      document.getElementById("offline").hidden = response.ok;
      if (response.ok && mark !== seen && (await refresh())) seen = mark;
    }
  } catch {
    document.getElementById("offline").hidden = false;
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
document.addEventListener("click", (event) => {
  if (!event.target.closest(".more")) document.querySelector(".more").open = false;
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.querySelector(".more").open = false;
});
setTimeout(poll, POLL_MILLISECONDS);
