// The grid's geometry: placing entries by their minutes, and finding the column and minute under a point.

export const scroller = document.getElementById("calendar");
export const columns = () => [...scroller.querySelectorAll(".column[data-staff]")];

/** The minutes that are drawn, and the step between starts. Null for a large team's week, which has no hours. */
export function hours() {
  const sheet = scroller.querySelector(".hours");
  return sheet && { first: +sheet.dataset.first, last: +sheet.dataset.last, step: +sheet.dataset.step };
}

export function place(element, start, end) {
  const { first, last } = hours();
  const top = Math.max(start, first);
  element.classList.add("placed");
  element.style.setProperty("--from", top - first);
  element.style.setProperty("--minutes", Math.min(end, last) - top);
}

export function layOut() {
  if (!hours()) return;
  for (const day of scroller.querySelectorAll("[data-columns]"))
    day.style.setProperty("--columns", day.dataset.columns);
  for (const element of scroller.querySelectorAll("[data-start]")) {
    const { start, end, gap, gapAfter, cleanUp, travel } = element.dataset;
    place(element, +start, +end);
    for (const [name, minutes] of Object.entries({ "--gap": gap, "--gap-after": gapAfter, "--clean-up": cleanUp, "--travel": travel })) {
      if (minutes) element.style.setProperty(name, minutes);
    }
  }
}

export function minuteAt(column, y) {
  const { first, last } = hours();
  const { top, height } = column.getBoundingClientRect();
  return first + ((y - top) / height) * (last - first);
}

/** The nearest, so that a drag which strays over the ruler or a heading keeps its place. */
export function columnAt(x, y) {
  const distance = (column) => {
    const { left, right, top, bottom } = column.getBoundingClientRect();
    return Math.max(left - x, x - right, 0) + Math.max(top - y, y - bottom, 0);
  };
  return columns().reduce((best, column) => (distance(column) < distance(best) ? column : best));
}

/** The stretches in which an entry keeps its person busy, were it to run from `start` to `end`. */
export function claims(entry, start = +entry.dataset.start, end = +entry.dataset.end) {
  const { gap = 0, gapAfter = 0, cleanUp = 0, travel = 0 } = entry.dataset;
  const resumes = start + +gapAfter + +gap;
  return gap && resumes < end
    ? [
        [start, start + +gapAfter],
        [resumes, end + +cleanUp],
      ]
    : [[start - travel, end + +cleanUp]];
}

const twoDigits = (number) => String(number).padStart(2, "0");
export const asField = (minute) => `${twoDigits(Math.floor(minute / 60))}:${twoDigits(minute % 60)}`;
export const inWords = (minute) =>
  `${Math.floor(minute / 60) % 12 || 12}:${twoDigits(minute % 60)} ${minute % 1440 < 720 ? "AM" : "PM"}`;
