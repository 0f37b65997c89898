// Veils all that follows the first open prediction. A bar offers the way back, and a way past.
(() => {
  const article = document.querySelector("article");
  const bar = document.querySelector(".site-veil-bar");
  let isWanted = true;
  let waiting = null;

  function everythingAfter(element) {
    const parts = [];
    for (let level = element; level !== article; level = level.parentElement) {
      for (let part = level.nextElementSibling; part; part = part.nextElementSibling) {
        parts.push(part);
      }
    }
    return parts;
  }

  function setVeil(part, isVeiled) {
    part.classList.toggle("site-veiled", isVeiled);
    part.inert = isVeiled; // Keeps out the keyboard, the search in the page and screen readers.
  }

  function placeBar() {
    bar.hidden = !waiting || waiting.getBoundingClientRect().bottom > innerHeight / 2;
  }

  function placeVeil() {
    article.querySelectorAll(".site-veiled").forEach((part) => setVeil(part, false));
    waiting?.classList.remove("site-waiting");
    const options = article.querySelector('[data-kind="predict"] .site-options');
    waiting = isWanted && options ? options.closest(".site-question") : null;
    if (waiting) {
      waiting.classList.add("site-waiting");
      everythingAfter(waiting).forEach((part) => setVeil(part, true));
    }
    placeBar();
  }

  bar.querySelector(".site-to-question").addEventListener("click", () => {
    waiting.scrollIntoView({ block: "center" });
    waiting.focus({ preventScroll: true });
  });
  bar.querySelector(".site-unveil").addEventListener("click", () => {
    isWanted = false;
    placeVeil();
  });
  article.after(bar); // Outside the veil, and next in line for the keyboard.
  addEventListener("scroll", placeBar, { passive: true });
  document.addEventListener("kgtutor-predicted", placeVeil);
  placeVeil();
})();
