// The booking forms: finding a customer, showing free times with price and length, and choosing for a whole list.
// A form may arrive later, in the calendar's drawer, so every listener is on the document.

const PAUSE_MILLISECONDS = 120;
const ASKED_ABOUT = ["service", "add_on", "staff", "day", "time", "minutes", "alone"];
const control = (form, name) => form.querySelector(`[name=${name}]`);

/** A fetch that waits for a pause in the typing, and resolves to null if a later one has taken its place. */
function onlyTheLatest() {
  let latest;
  return async (url, read) => {
    const mine = (latest = Symbol());
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MILLISECONDS));
    const response = mine === latest && (await fetch(url).catch(() => null));
    const answer = response?.ok && !response.redirected ? await response[read]() : null;
    return mine === latest ? answer : null;
  };
}

const askForTimes = onlyTheLatest();
async function showTimes(form) {
  const query = new URLSearchParams([...new FormData(form)].filter(([name]) => ASKED_ABOUT.includes(name)));
  if (form.dataset.times) query.set("moving", form.dataset.times);
  const fragment = await askForTimes(`/bookings/times?${query}`, "text");
  if (fragment === null) return;
  const box = form.querySelector(".free-times");
  const hadFocus = box.contains(document.activeElement);
  // A button that is about to be pressed stays under the pointer.
  const aimedAt = form.querySelector("button.primary:hover");
  const top = aimedAt?.getBoundingClientRect().top;
  box.innerHTML = fragment;
  if (aimedAt) (form.closest("dialog") ?? window).scrollBy(0, aimedAt.getBoundingClientRect().top - top);
  const time = control(form, "time").value;
  const buttons = [...box.querySelectorAll("[data-time]")];
  const nearest = buttons.find((button) => button.dataset.time >= time) ?? buttons.at(-1);
  for (const button of buttons) {
    button.ariaPressed = button.dataset.time === time;
    button.tabIndex = button === nearest ? 0 : -1; // one stop for Tab; the arrow keys go along
  }
  if (nearest) nearest.parentNode.scrollTop = nearest.offsetTop - nearest.offsetHeight * 1.2;
  if (hadFocus) nearest?.focus({ preventScroll: true });
}

/** A part with `data-for` names the services that need it. One that is filled in stays, since it is still sent. */
function showWhatIsNeeded(form) {
  const chosen = new FormData(form).getAll("service").map((key) => key.split(":")[0]);
  for (const part of form.querySelectorAll("[data-for]")) {
    const field = part.querySelector("input:not([type=checkbox])");
    const isFilled = part.querySelector(":checked") || (field?.value && field.value !== field.min);
    part.hidden = !isFilled && !part.dataset.for.split(" ").some((id) => chosen.includes(id));
  }
}

export function prepareForms(root) {
  root.querySelectorAll("form[data-times]").forEach(showWhatIsNeeded);
  // A change that was just refused shows its own ways on, and one that has not begun needs no list yet.
  for (const form of root.querySelectorAll("form[data-times='']"))
    if (!form.querySelector(".obstacle")) showTimes(form);
}

const askForCustomers = onlyTheLatest();
let suggested = [];
function suggest(input, customers) {
  const list = document.getElementById("customers");
  suggested = customers;
  list.replaceChildren(
    ...customers.map(({ name, phone, email }, index) => {
      const option = Object.assign(document.createElement("li"), { id: `customer-${index}`, role: "option" });
      option.append(
        Object.assign(document.createElement("strong"), { textContent: name }),
        Object.assign(document.createElement("span"), { textContent: phone || email, className: "muted small" }),
      );
      return option;
    }),
  );
  list.hidden = !customers.length;
  input.ariaExpanded = !list.hidden;
  input.removeAttribute("aria-activedescendant");
}

function chooseCustomer(form, customer) {
  for (const name of ["name", "phone", "email"]) control(form, name).value = customer[name];
  if (customer.address && form.elements.address) form.elements.address.value ||= customer.address;
  form.dataset.chosen = "";
  // What they had last time, unless staff have chosen already. A time from the grid comes with its person.
  const usual = "picked" in form.dataset || control(form, "time").value ? [] : ["service", "staff"];
  for (const name of usual) {
    if ([...control(form, name).options].some(({ value }) => value === customer[name]))
      control(form, name).value = customer[name];
  }
  showNotes(customer.notes);
  showWhatIsNeeded(form);
  suggest(control(form, "name"), []);
  showTimes(form);
}
const showNotes = (notes) =>
  Object.assign(document.getElementById("customer-notes"), { textContent: notes, hidden: !notes });

document.addEventListener("input", async ({ target }) => {
  const form = target.closest("form[data-times]");
  if (!form) return;
  if (target.matches("select")) form.dataset.picked = "";
  if (target.name === "service") showWhatIsNeeded(form);
  if (ASKED_ABOUT.includes(target.name)) showTimes(form);
  if (target.name === "phone") delete form.dataset.chosen;
  if (target.role !== "combobox") return;
  if ("chosen" in form.dataset) {
    // Another name must not keep the last one's number.
    control(form, "phone").value = control(form, "email").value = "";
    delete form.dataset.chosen;
    showNotes("");
  }
  const customers = await askForCustomers(`/bookings/customers?${new URLSearchParams({ q: target.value })}`, "json");
  if (customers && document.activeElement === target && !("chosen" in form.dataset)) suggest(target, customers);
});

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (target.matches("[data-time]") && key.startsWith("Arrow")) {
    event.preventDefault();
    target[["ArrowLeft", "ArrowUp"].includes(key) ? "previousElementSibling" : "nextElementSibling"]?.focus();
  }
  if (target.role !== "combobox" || target.ariaExpanded !== "true") return;
  const options = [...document.getElementById("customers").children];
  const at = options.findIndex((option) => option.ariaSelected === "true");
  if (key === "ArrowDown" || key === "ArrowUp") {
    const next = options.at(key === "ArrowDown" ? (at + 1) % options.length : Math.max(at, 0) - 1);
    for (const option of options) option.ariaSelected = option === next;
    target.setAttribute("aria-activedescendant", next.id);
  } else if (key === "Enter" && at >= 0) chooseCustomer(target.form, suggested[at]);
  else if (key === "Escape" || key === "Enter") suggest(target, []);
  else return;
  event.preventDefault();
});

document.addEventListener("focusout", ({ target }) => {
  if (target.role !== "combobox" || !target.closest("form[data-times]") || !target.isConnected) return;
  suggest(target, []);
  const phone = control(target.form, "phone");
  if (/^[\d\s()+.-]{7,}$/.test(target.value) && !phone.value) [phone.value, target.value] = [target.value, ""];
});
// The list would close, as its field lost the focus, before the click could land.
document.addEventListener("mousedown", (event) => event.target.closest("#customers") && event.preventDefault());

document.addEventListener("click", ({ target }) => {
  const form = target.closest("form");
  const option = target.closest("#customers li");
  if (option) return chooseCustomer(form, suggested[[...option.parentNode.children].indexOf(option)]);
  const button = target.closest("button[type=button]");
  if (!form || !button) return;
  const { time, day, addPart, choose } = button.dataset;
  if (time || day) {
    const field = control(form, time ? "time" : "day");
    field.value = time ?? day;
    field.dispatchEvent(new Event("input", { bubbles: true }));
  } else if (addPart !== undefined) {
    const part = form.querySelector(".part.unused");
    part?.classList.remove("unused");
    part?.querySelector("select").focus();
    button.hidden = !form.querySelector(".part.unused");
  } else if (choose) {
    for (const row of form.querySelectorAll(".case")) {
      (row.querySelector(`[data-kind=${choose}]`) ?? row.querySelector("[data-kind=later]")).checked = true;
    }
  }
});

prepareForms(document);
