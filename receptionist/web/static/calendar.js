// The print button, and keeping the grid's place when a live update replaces it.

const button = document.getElementById("print");
button.hidden = false;
button.addEventListener("click", () => print());

const calendar = document.getElementById("calendar");
let place = [0, 0];
calendar.addEventListener("scroll", ({ target }) => (place = [target.scrollLeft, target.scrollTop]), true);
calendar.addEventListener("live", () => calendar.querySelector(".day-grid")?.scrollTo(...place));
