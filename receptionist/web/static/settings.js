// Shortcuts for the settings forms. Each form also works without them.

for (const list of document.querySelectorAll("[data-rows]")) {
  const button = list.querySelector("[data-add-row]");
  const last = () => [...list.querySelectorAll("[data-row]")].at(-1);
  const blank = last().cloneNode(true);
  button.hidden = false;
  button.addEventListener("click", () => {
    const row = blank.cloneNode(true);
    row.dataset.row = Number(last().dataset.row) + 1;
    for (const field of row.querySelectorAll("[name]")) {
      field.name = field.name.replace(`${list.dataset.rows}.${blank.dataset.row}.`, `${list.dataset.rows}.${row.dataset.row}.`);
      if (field.matches("textarea, input:not([type=checkbox], [type=radio])")) field.value = "";
    }
    last().after(row);
    row.querySelector("textarea, input:not([type=checkbox])").focus();
  });
}

for (const week of document.querySelectorAll("[data-week]")) {
  const button = week.querySelector("[data-copy-monday]");
  const [monday, ...others] = week.querySelectorAll("input");
  button.hidden = false;
  button.addEventListener("click", () => others.slice(0, 4).forEach((day) => (day.value = monday.value)));
}
