// Moving, handing over and resizing a booking or a block with a mouse, a finger or the keyboard. Each steers a `Lift`.

import { asField, claims, columnAt, columns, hours, inWords, minuteAt, place, scroller } from "./calendar_grid.js";

const LONG_PRESS_MILLISECONDS = 350;
const SLACK_PIXELS = 6;
const EDGE_PIXELS = 44;
const LENGTH_STEP = 5;
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const announce = (words) => (document.getElementById("announcer").textContent = words);

/** An entry in the air: it stays in its place, faded, while a ghost shows where it would land. */
class Lift {
  constructor(entry) {
    this.entry = entry;
    this.from = { column: entry.closest(".column"), start: +entry.dataset.start, end: +entry.dataset.end };
    this.isBlock = entry.matches(".is-block");
    this.keepsItsHours = this.from.start === 0 || this.from.end === 24 * 60; // they are not all on the grid
    // The other parts of its visit, or of its meeting, keep their people, and move by as much.
    const { visit } = entry.dataset;
    const parts = visit && hours() ? [...scroller.querySelectorAll(`[data-visit="${visit}"][data-revision]`)] : [];
    const isSameDay = (part) => part.closest(".column").dataset.day === this.from.column.dataset.day;
    this.parts = [entry, ...parts.filter((part) => part !== entry && isSameDay(part))];
    this.ghosts = this.parts.map((part) => {
      const ghost = part.cloneNode(true);
      for (const name of ["href", "data-revision", "data-visit"]) ghost.removeAttribute(name);
      ghost.classList.add("ghost");
      ghost.setAttribute("aria-hidden", "true");
      return ghost;
    });
    scroller.dataset.busy = "";
    this.to(this.from);
  }

  to(change) {
    const { column, start, end } = (this.at = { ...this.at, ...change });
    const shift = start - this.from.start;
    const takesTheRest = this.isBlock || shift || column.dataset.day !== this.from.column.dataset.day;
    this.parts.forEach((part, index) => {
      const ghost = this.ghosts[index];
      const sameStaff = (each) => each.dataset.staff === part.closest(".column").dataset.staff;
      const target = index
        ? columns().find((each) => each.dataset.day === column.dataset.day && sameStaff(each))
        : column;
      const [from, until] = index && !this.isBlock ? [+part.dataset.start + shift, +part.dataset.end + shift] : [start, end];
      part.classList.toggle("lifted", Boolean(!index || takesTheRest));
      if (!target || (index && !takesTheRest)) return ghost.remove();
      if (ghost.parentNode !== target) target.append(ghost);
      if (hours()) place(ghost, from, until);
      ghost.classList.toggle("clashes", this.clashes(target, claims(part, from, until)));
    });
    this.ghosts[0].dataset.label = end - start === 24 * 60 ? "All day" : `${inWords(start)} – ${inWords(end)}`;
    this.ghosts[0].classList.toggle("at-the-top", Boolean(hours()) && start < hours().first + 15);
  }

  /** Only a hint: the server decides, and knows of rooms and of each person's own length. */
  clashes(column, wanted) {
    const others = [...column.querySelectorAll(".event:not(.ghost, .is-no_show)")].filter(
      (each) => !this.parts.includes(each),
    );
    return others
      .flatMap((other) => claims(other))
      .some(([from, until]) => wanted.some(([start, end]) => start < until && from < end));
  }

  startAt(minute) {
    if (this.keepsItsHours) return;
    const length = this.at.end - this.at.start;
    const latest = Math.min(hours().last - Math.min(length, hours().step), this.isBlock ? 24 * 60 - length : Infinity);
    const start = clamp(minute, hours().first, latest);
    this.to({ start, end: start + length });
  }

  endAt(minute) {
    if (this.keepsItsHours) return;
    this.to({ end: clamp(minute, this.at.start + LENGTH_STEP, Math.min(hours().last, this.at.start + 720)) });
  }

  describe() {
    const { column, start, end } = this.at;
    const day = new Date(`${column.dataset.day}T12:00`).toLocaleDateString("en", { weekday: "long" });
    const warning = this.ghosts[0].matches(".clashes") ? " Not free." : "";
    return `${day}, ${inWords(start)} to ${inWords(end)}, with ${column.dataset.name}.${warning}`;
  }

  /** What the entry's own form would send, or null if nothing has changed. */
  fields() {
    const { column, start, end } = this.at;
    const isResized = end - start !== this.from.end - this.from.start;
    if (column === this.from.column && start === this.from.start && !isResized) return null;
    const where = { day: column.dataset.day, time: asField(start), staff: column.dataset.staff ?? "" };
    if (this.isBlock) return { ...where, end: asField(end % (24 * 60)), revision: this.entry.dataset.revision };
    return { ...where, minutes: isResized ? end - start : "", seen: this.entry.dataset.revision, notify: "on" };
  }

  end() {
    for (const ghost of this.ghosts) ghost.remove();
    for (const part of this.parts) part.classList.remove("lifted");
    delete scroller.dataset.busy;
  }
}

/** `save(url, fields)` resolves once the grid shows the outcome. */
export function allowDragging(save) {
  let lift = null;
  let press = null; // a pointer that is down on an entry
  let isSaving = false;
  let ignoresClick = false;

  function putBack() {
    clearTimeout(press?.timer);
    if (lift) announce("Put back.");
    lift?.end();
    lift = press = null;
    if (!isSaving) delete scroller.dataset.busy;
  }

  async function drop() {
    const dropped = lift;
    const fields = dropped.fields();
    if (!fields) return putBack();
    lift = press = null;
    isSaving = true;
    try {
      await save(dropped.entry.getAttribute("href"), fields);
    } finally {
      dropped.end();
      isSaving = false;
    }
  }

  function follow() {
    const { x, y, grabbed, isResize } = press;
    if (!isResize) lift.to({ column: columnAt(x, y) });
    if (!hours()) return;
    const [step, was] = isResize ? [LENGTH_STEP, lift.from.end] : [hours().step, lift.from.start];
    const shift = minuteAt(lift.at.column, y) - grabbed;
    const minute = Math.abs(shift) < step / 2 ? was : Math.round((was + shift) / step) * step;
    isResize ? lift.endAt(minute) : lift.startAt(minute);
  }

  function scrollAtTheEdges() {
    if (!lift || !press) return;
    const box = scroller.getBoundingClientRect();
    const { right: left, bottom: top } = scroller.querySelector(".ruler .head, thead td").getBoundingClientRect();
    // Only towards where the hand has gone, so that picking up a booking near an edge does not run off with it.
    const speed = (at, began, low, high) => {
      const depth =
        at < began - SLACK_PIXELS
          ? Math.min(at - low - EDGE_PIXELS / 2, 0)
          : at > began + SLACK_PIXELS
            ? Math.max(at - high + EDGE_PIXELS, 0)
            : 0;
      return clamp(depth / 4, -12, 12);
    };
    const [across, down] = [speed(press.x, press.x0, left, box.right), speed(press.y, press.y0, top, box.bottom)];
    if (across || down) {
      scroller.scrollBy(across, down);
      follow();
    }
    requestAnimationFrame(scrollAtTheEdges);
  }

  function pickUp() {
    lift = new Lift(press.entry);
    ignoresClick = true;
    scrollAtTheEdges();
  }

  scroller.addEventListener("pointerdown", (event) => {
    ignoresClick = false;
    putBack();
    const entry = event.target.closest("[data-revision]");
    if (!entry || event.button || !event.isPrimary || isSaving) return;
    const { clientX: x, clientY: y } = event;
    const grabbed = hours() && minuteAt(entry.closest(".column"), y);
    press = { entry, x, y, x0: x, y0: y, grabbed, isResize: event.target.matches(".handle") };
    scroller.dataset.busy = ""; // a live update would replace what is under the hand
    // A finger that moves at once is scrolling.
    if (event.pointerType === "touch") press.timer = setTimeout(pickUp, LONG_PRESS_MILLISECONDS);
  });
  addEventListener("pointermove", ({ clientX: x, clientY: y, isPrimary }) => {
    if (!press || !isPrimary) return;
    Object.assign(press, { x, y });
    if (!lift && Math.hypot(x - press.x0, y - press.y0) > SLACK_PIXELS) press.timer ? putBack() : pickUp();
    if (lift) follow();
  });
  addEventListener("pointerup", () => press && (lift ? drop() : putBack()));
  addEventListener("pointercancel", () => press && putBack());
  scroller.addEventListener("touchmove", (event) => lift && event.cancelable && event.preventDefault(), {
    passive: false,
  });
  scroller.addEventListener("contextmenu", (event) => press?.timer && event.preventDefault());
  scroller.addEventListener(
    "click",
    (event) => {
      if (!ignoresClick || !event.detail) return;
      event.preventDefault();
      event.stopPropagation();
    },
    true,
  );

  function steer({ key, shiftKey }) {
    const sign = key === "ArrowLeft" || key === "ArrowUp" ? -1 : 1;
    const { column, start, end } = lift.at;
    const isAcross = key === "ArrowLeft" || key === "ArrowRight";
    if (isAcross || !hours()) {
      const row = columns().filter((each) => isAcross || each.dataset.day === column.dataset.day);
      lift.to({ column: row[row.indexOf(column) + sign] ?? column });
    } else if (shiftKey) lift.endAt(end + sign * LENGTH_STEP);
    else lift.startAt(Math[sign > 0 ? "floor" : "ceil"](start / hours().step + sign) * hours().step);
    lift.ghosts[0].scrollIntoView({ block: "nearest", inline: "nearest" });
    announce(lift.describe());
  }

  addEventListener("keydown", (event) => {
    const entry = event.target.closest?.("[data-revision]");
    if (lift && event.key === "Escape") putBack();
    else if (lift && !press && event.key.startsWith("Arrow")) steer(event);
    else if (lift && !press && [" ", "Enter"].includes(event.key)) drop();
    else if (entry && event.key === " " && !press && !isSaving) {
      lift = new Lift(entry);
      announce(
        "Picked up. Arrow keys move it, Shift with up or down changes its length, Enter saves, and Escape puts it back.",
      );
    } else return;
    event.preventDefault();
  });
  scroller.addEventListener("focusout", () => lift && !press && putBack());
}
