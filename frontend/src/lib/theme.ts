const KEY = "inquest-theme";

export function applyStoredTheme() {
  document.documentElement.dataset.theme = localStorage.getItem(KEY) ?? "";
}

export function toggleTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  localStorage.setItem(KEY, (localStorage.getItem(KEY) ?? system) === "dark" ? "light" : "dark");
  applyStoredTheme();
}
