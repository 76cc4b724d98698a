// Small comforts. Every page works without them.

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(except)) menu.open = false;
  }
}

document.addEventListener("click", async ({ target }) => {
  closeMenus(target);
  if (target.closest("[data-print]")) window.print();
  const button = target.closest("[data-copy]");
  if (button) {
    const source = document.getElementById(button.dataset.copy);
    source.select();
    if (navigator.clipboard) {
      await navigator.clipboard.writeText(source.value);
      button.textContent = "Copied";
    }
  }
});

document.addEventListener("keydown", ({ key, target }) => {
  if (key !== "Escape") return;
  target.closest("details.menu")?.querySelector("summary").focus();
  closeMenus(null);
});
