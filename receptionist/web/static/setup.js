// The first run's conveniences. Each step also works without them.

const zone = document.getElementById("browser-zone");
if (zone) zone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;

const insecure = document.getElementById("insecure");
if (insecure && !window.isSecureContext) {
  insecure.hidden = false; // the browser would drop the login's cookie, and the link would be spent
  insecure.closest("form").querySelector("button").disabled = true;
}

// Whoever corrects a suggestion means to use it.
document.addEventListener("input", ({ target }) => {
  const tick = target.closest("[data-row]")?.querySelector("[name$='.use']");
  if (tick && tick !== target) tick.checked = true;
});

document.addEventListener("submit", ({ target, submitter }) => {
  if (!target.dataset.busy || !submitter) return;
  const words = submitter.textContent;
  submitter.textContent = target.dataset.busy;
  addEventListener("pageshow", () => (submitter.textContent = words), { once: true });
});

async function waitForRestart() {
  const page = await fetch(location.href).then((answer) => answer.ok && answer.text(), () => false);
  if (page && !page.includes('id="restarting"')) location.reload();
  else setTimeout(waitForRestart, 700);
}
if (document.getElementById("restarting")) waitForRestart();
