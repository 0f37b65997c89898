// Formulas. MathJax reads these settings as it loads, so this file comes first.
window.MathJax = { startup: { typeset: false }, options: { enableMenu: false } };

// Only what Markdown marked as a formula is drawn, so a dollar sign elsewhere stays as it is.
async function drawFormulas(root) {
  await MathJax.startup.promise;
  for (const formula of root.querySelectorAll(".formula")) {
    const display = formula.classList.contains("displayed");
    formula.dataset.tex = formula.textContent;
    formula.replaceChildren(MathJax.tex2svg(formula.dataset.tex, { display }));
  }
  MathJax.startup.document.updateDocument(); // Adds MathJax's style sheet.
}
