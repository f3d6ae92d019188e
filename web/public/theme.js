// Runs before the first paint, so that the page never flashes the wrong theme. See src/shell/theme.ts.
{
  let dark = matchMedia("(prefers-color-scheme: dark)").matches;
  try {
    const chosen = JSON.parse(localStorage.getItem("sayso.theme"));
    if (chosen) dark = chosen === "dark";
  } catch {
    // Storage is blocked: follow the system.
  }
  document.documentElement.classList.toggle("dark", dark);
}
