// Keeps the rows that hold every word of the search.
const search = document.getElementById("search");
search.addEventListener("input", () => {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const list of document.querySelectorAll(".list")) {
    const rows = [...list.querySelectorAll("tbody tr")];
    for (const row of rows) {
      const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
      row.hidden = !words.every((word) => text.includes(word));
    }
    const shown = rows.filter((row) => !row.hidden).length;
    list.querySelector("small").textContent =
      shown === rows.length ? shown : `${shown} of ${rows.length}`;
  }
});
