// Keeps every element with `data-live` and an id current, asks before a form with `data-confirm` is sent, and sends
// changes for other scripts.

const POLL_MILLISECONDS = 1500;
let seen = null;

// Replacing an element would lose what is being typed in it, and the keyboard's place.
function isInUse(element) {
  const typing = element.contains(document.activeElement) && document.activeElement.matches("input, textarea, select");
  return typing || element.matches("[data-busy]") || element.querySelector("details[open] form, form[data-typed]") !== null;
}

// Each drawing of a form has a key of its own, which is no reason to replace it.
const content = (element) => element.innerHTML.replace(/name="request_key" value="\w+"/g, "");
export const newRequestKey = () => crypto.getRandomValues(new Uint32Array(4)).join("");

/** Posts fields as a form would. A lost answer is asked for again under the same key. Resolves to null if none comes. */
export async function send(url, fields, headers = {}) {
  const body = new URLSearchParams(fields);
  body.set("csrf_token", document.querySelector("[name=csrf_token]").value);
  if (!body.has("request_key")) body.set("request_key", newRequestKey());
  for (const pause of [0, 500, 2000]) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    const response = await fetch(url, { method: "POST", body, headers }).catch(() => null);
    if (response && response.status < 502) return response;
  }
  return null;
}

/** Resolves to whether every live element is now current. */
export async function refresh() {
  const asked = location.href;
  const response = await fetch(asked);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok || response.redirected || location.href !== asked) return false;
  let isCurrent = true;
  for (const element of document.querySelectorAll("[data-live][id]")) {
    const twin = fresh.getElementById(element.id);
    if (!twin || content(twin) === content(element)) continue;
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
      if (response.redirected && !document.querySelector("form[data-typed]")) {
        return location.assign(`/login?next=${encodeURIComponent(location.pathname + location.search)}`);
      }
      const mark = await response.text();
      document.getElementById("signed-out").hidden = !response.redirected;
      document.getElementById("offline").hidden = response.ok;
      if (response.ok && !response.redirected && mark !== seen && (await refresh())) seen = mark;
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
document.addEventListener("input", ({ target }) => {
  if (target.form?.getAttribute("method") === "post") target.form.dataset.typed = "";
});
// The second half of a double click would press whatever the first has put under the pointer, or undo its toggle.
document.addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || event.target.closest("input, textarea, select, label, .joined")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  true,
);
// Somebody who goes back to a form means to send a new one.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) for (const key of document.querySelectorAll("[name=request_key]")) key.value = newRequestKey();
});
document.addEventListener("click", (event) => {
  if (!event.target.closest(".more")) document.querySelector(".more").open = false;
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.querySelector(".more").open = false;
});
const address = document.querySelector("meta[name=address]");
if (address) history.replaceState(null, "", address.content);
if (address || document.getElementById("refusal")) {
  document.querySelector("#refusal, form [role=alert]")?.scrollIntoView({ block: "center" });
}
setTimeout(poll, POLL_MILLISECONDS);
