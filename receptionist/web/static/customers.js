// Shows matches while a search is being typed.

import { refresh } from "./app.js";

const search = document.querySelector("[role=search] input");
let pause = null;

search?.addEventListener("input", () => {
  clearTimeout(pause);
  pause = setTimeout(() => {
    history.replaceState(null, "", `?${new URLSearchParams({ q: search.value })}`);
    refresh().catch(() => false); // the Search button still works
  }, 150);
});
