"use strict";
// Gives each section a search box, and a menu for each attribute in its data-filters that has a choice to offer.
const everything = { weight: "every severity", kind: "every kind", target: "every target" };

for (const section of document.querySelectorAll("[data-filters]")) {
  const rows = [...section.querySelectorAll("[data-row]")];
  const texts = rows.map((row) => row.textContent.toLowerCase());
  const bar = Object.assign(document.createElement("div"), { className: "filters" });
  const search = Object.assign(document.createElement("input"), { type: "search", placeholder: "Filter", ariaLabel: "Filter" });
  const count = document.createElement("output");
  const menus = [];

  for (const name of section.dataset.filters.split(" ").filter(Boolean)) {
    const values = new Set(rows.flatMap((row) => row.dataset[name].split(", ")).filter(Boolean));
    if (values.size < 2) continue;
    const menu = Object.assign(document.createElement("select"), { name, ariaLabel: name });
    menu.append(new Option(everything[name], ""), ...[...values].map((value) => new Option(value)));
    menus.push(menu);
  }

  // A row without a target holds for every target.
  const chosen = (row) =>
    menus.every(({ name, value }) => !value || !row.dataset[name] || row.dataset[name].split(", ").includes(value));
  const apply = () => {
    const words = search.value.toLowerCase().split(" ");
    rows.forEach((row, index) => {
      row.hidden = !chosen(row) || !words.every((word) => texts[index].includes(word));
    });
    count.textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  };

  bar.append(search, ...menus, count);
  bar.addEventListener("input", apply);
  section.querySelector("h2").after(bar);
  apply();
}
