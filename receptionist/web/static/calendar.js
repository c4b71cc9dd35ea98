// The calendar as one screen: bookings open in a drawer beside the grid, and each change is shown without a page load.

import { refresh, send } from "./app.js";
import { allowDragging } from "./calendar_drag.js";
import { prepareForms } from "./calendar_forms.js";
import { asField, claims, hours, inWords, layOut, minuteAt, place, scroller } from "./calendar_grid.js";

const drawer = document.getElementById("drawer");
const inside = drawer.querySelector(".inside");
const toasts = document.getElementById("toasts");
const IN_THE_DRAWER = /^\/(bookings|blocks)\//;
const NO_ANSWER = "The server did not answer, so this may not have been saved. Check the calendar once it is back.";
const parse = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

const linkTo = (href) => href && document.querySelector(`main [href="${CSS.escape(href)}"]`);
let opener = null; // the address that the drawer was opened by

let toastTimer;
function timeTheToast() {
  clearTimeout(toastTimer);
  const toast = toasts.firstElementChild;
  const dismiss = () =>
    toast.matches(":hover, :focus-within") ? (toastTimer = setTimeout(dismiss, 1000)) : toast.remove();
  if (toast?.dataset.seconds) toastTimer = setTimeout(dismiss, toast.dataset.seconds * 1000);
}

function complain(words) {
  const toast = document.getElementById("complaint").content.firstElementChild.cloneNode(true);
  toast.querySelector("p").textContent = words;
  toasts.replaceChildren(toast);
  timeTheToast();
}

/** An undo is offered once, so its part of the address is not kept. */
function keepAddress(address) {
  const url = new URL(address);
  for (const name of ["changed", "telling", "block", "was"]) url.searchParams.delete(name);
  history.replaceState(null, "", url);
}

function showCalendar(page, address) {
  drawer.close();
  const focused = document.activeElement.closest("#calendar [href]")?.getAttribute("href");
  const known = new Set([...scroller.querySelectorAll(".event[data-revision]")].map(identity));
  const wasOnToast = toasts.contains(document.activeElement);
  const isSameView = page.querySelector("h1").textContent === document.querySelector("h1").textContent;
  for (const id of ["toolbar", "warnings", "calendar", "legend", "toasts", "inbox-count"]) {
    document.getElementById(id).replaceChildren(...page.getElementById(id).childNodes);
  }
  keepAddress(address);
  layOut();
  timeTheToast();
  const changed = [...scroller.querySelectorAll(".event[data-revision]")].find(
    (entry) => !known.has(identity(entry)),
  );
  if (isSameView) changed?.scrollIntoView({ block: "nearest", inline: "nearest" });
  const next = focused ? linkTo(focused) : wasOnToast && (changed ?? scroller);
  if (next) next.focus({ preventScroll: true });
}
const identity = (entry) => `${entry.getAttribute("href")} ${entry.dataset.revision}`;

function showInDrawer(page) {
  const main = page.getElementById("main") ?? page.querySelector("main");
  for (const own of main.querySelectorAll("#offline, #signed-out, .brand")) own.remove();
  inside.replaceChildren(...main.childNodes);
  drawer.setAttribute("aria-label", inside.querySelector("h1")?.textContent ?? "Details");
  if (!drawer.open) drawer.showModal();
  drawer.scrollTop = 0;
  prepareForms(inside);
  (inside.querySelector("[autofocus]") ?? inside).focus({ preventScroll: true });
  inside.querySelector("#refusal, .obstacle, [role=alert]")?.scrollIntoView({ block: "nearest" });
}

async function open(address) {
  const response = await fetch(address).catch(() => null);
  if (!response?.ok || response.redirected) return location.assign(address);
  showInDrawer(await parse(response));
}

async function saveDrag(url, fields) {
  const state = JSON.stringify({ page: url }); // where a refusal's form belongs
  const response = await send(
    `${url}/move`,
    { ...fields, form_state: state },
    { Accept: "application/json, text/html" },
  );
  if (!response) return complain(NO_ANSWER);
  if (response.status === 401 || new URL(response.url).pathname === "/login") return location.reload();
  if (response.headers.get("content-type")?.includes("json")) {
    complain((await response.json()).message);
    delete scroller.dataset.busy;
    return refresh();
  }
  const page = await parse(response);
  if (response.ok) showCalendar(page, response.url);
  else if (page.querySelector("[name=anyway]")) showInDrawer(page);
  else complain(`${messageOn(page)} Nothing was changed.`);
}
const messageOn = (page) => page.querySelector("#refusal p, #problem, [role=alert]")?.textContent ?? NO_ANSWER;

// On the window, so that a form's question has been asked, and perhaps refused, first.
addEventListener("submit", async (event) => {
  const form = event.target;
  if (event.defaultPrevented || !form.closest("#drawer, #toasts") || "inFull" in form.dataset) return;
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  const response = await send(form.getAttribute("action"), new FormData(form, event.submitter));
  form.ariaBusy = "false";
  const path = response && new URL(response.url).pathname;
  if (!response || [401, 403].includes(response.status) || path === "/login") {
    // As a whole page, under the same key, the form can ask for a login or be sent again, and it keeps the typing.
    form.dataset.inFull = "";
    delete form.dataset.confirm;
    return form.requestSubmit(event.submitter);
  }
  if (response.ok && path !== "/calendar" && !IN_THE_DRAWER.test(path)) return location.assign(response.url);
  const page = await parse(response);
  if (response.ok && path === "/calendar") return showCalendar(page, response.url);
  form.closest("#toasts") ? complain(messageOn(page)) : showInDrawer(page);
  refresh();
});

/** The start that a point stands for: the step that it lies in, but not before what is just above has ended. */
function freeMinute(column, y) {
  const exact = minuteAt(column, y);
  const ends = [...column.querySelectorAll(".event:not(.is-no_show)")]
    .flatMap((entry) => claims(entry))
    .map(([, end]) => end);
  return Math.max(Math.floor(exact / hours().step) * hours().step, ...ends.filter((end) => end <= exact));
}
const freeColumn = (target) => (target.closest(".event") ? null : target.closest(".column[data-staff]"));

const hint = Object.assign(document.createElement("div"), { className: "free-slot" });
scroller.addEventListener("pointermove", ({ target, clientY, pointerType }) => {
  const column = pointerType === "mouse" && hours() && !("busy" in scroller.dataset) && freeColumn(target);
  if (!column) return hint.remove();
  const minute = freeMinute(column, clientY);
  hint.textContent = `+ ${inWords(minute)}`;
  place(hint, minute, minute + 15);
  if (hint.parentNode !== column) column.append(hint);
});
// Narrow columns cut their words short.
scroller.addEventListener("pointerover", ({ target }) => {
  const entry = target.closest(".event");
  if (entry) entry.title = entry.querySelector(".piece").textContent.trim().replace(/\s+/g, " ");
});
scroller.addEventListener("pointerleave", () => hint.remove());

document.addEventListener("click", (event) => {
  const { target } = event;
  const menu = document.querySelector(".menu");
  if (!target.closest(".menu summary")) menu.open = false;
  const link = target.closest("main a[href]");
  const column = freeColumn(target);
  if (link && IN_THE_DRAWER.test(link.getAttribute("href")) && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    if (!drawer.open) opener = link.getAttribute("href");
    open(link.href);
  } else if (column) {
    const { day, staff } = column.dataset;
    opener = null;
    open(
      `/bookings/new?${new URLSearchParams({ day, staff, time: hours() ? asField(freeMinute(column, event.clientY)) : "" })}`,
    );
  } else if (target.closest("#drawer > .close")) drawer.close();
  else if (target.closest(".toast .close")) toasts.replaceChildren();
  else if (target.id === "print") print();
  else if (target.matches(".pick-day input")) target.showPicker?.();
});
// A stray press beside the drawer must not lose what has been typed, nor a double click close what it opened.
drawer.addEventListener("mousedown", ({ target, clientX, detail }) => {
  const isBeside = target === drawer && detail < 2 && clientX < drawer.getBoundingClientRect().left;
  if (isBeside && !inside.querySelector("form[data-typed]")) drawer.close();
});
drawer.addEventListener("close", () => {
  if (drawer.open) return;
  inside.replaceChildren();
  // A live update may have replaced the link that opened it.
  if (!document.activeElement.matches("a, button") || drawer.contains(document.activeElement))
    linkTo(opener)?.focus({ preventScroll: true });
});

// A date that is typed changes with every digit, so it waits for Enter.
document.addEventListener("change", ({ target }) => {
  if (target.form?.id === "jump" && !target.closest(".typing")) target.form.submit();
});
document.addEventListener("keyup", ({ target }) => target.closest(".pick-day")?.classList.add("typing"));
document.addEventListener("pointerdown", () => document.querySelector(".pick-day").classList.remove("typing"));
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.querySelector(".menu").open = false;
  if (event.key === "Enter" && event.target.closest(".pick-day")) event.target.form.submit();
  if (event.key === "z" && (event.ctrlKey || event.metaKey) && !drawer.open) document.getElementById("undo")?.click();
});

// A live update is measured before it is laid out, which would move the view.
let viewed = [0, 0];
scroller.addEventListener("scroll", () => (viewed = [scroller.scrollLeft, scroller.scrollTop]));
scroller.addEventListener("live", () => {
  layOut();
  scroller.scrollTo(...viewed);
});
// Holds lapse and the line of the present moves, though nothing happens.
setInterval(() => document.hidden || refresh().catch(() => {}), 60_000);
allowDragging(saveDrag);
layOut();
timeTheToast();
if (/[?&](changed|block)=/.test(location.search)) keepAddress(location.href);
const today = scroller.querySelector("[aria-current=date]")?.closest(".day, th");
if (today) scroller.scrollLeft = today.offsetLeft - scroller.querySelector(".ruler, thead td").offsetWidth;
scroller.scrollTop = (scroller.querySelector(".now")?.offsetTop ?? 0) - scroller.clientHeight / 4;
