// What is on view now, measured on the screen, and what is wrong with it.
(smallest) => {
  const slide = document.querySelector("section.present");
  const body = slide.querySelector(".body");
  const sheet = slide.querySelector(".sheet");
  const zoom = sheet.getBoundingClientRect().width / sheet.offsetWidth;
  const screen = new DOMRect(0, 0, innerWidth, innerHeight);
  const faults = [];
  const isShown = (element) =>
    element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) &&
    !element.closest("mjx-assistive-mml");

  // A glyph's box is a little taller than its line, hence the slack.
  const isInside = (box, frame, slack) =>
    box.left >= frame.left - 1 && box.right <= frame.right + 1 &&
    box.top >= frame.top - slack && box.bottom <= frame.bottom + slack;

  function checkPlace(element, boxes, name) {
    const frames = [screen];
    for (let outer = element; outer !== slide; outer = outer.parentElement) {
      const clips = getComputedStyle(outer).overflow !== "visible";
      if (clips || outer.matches(".block, .body")) frames.push(outer.getBoundingClientRect());
    }
    if (!boxes.every((box) => frames.every((frame) => isInside(box, frame, 8 * zoom)))) {
      faults.push(`clipped: ${name}`);
    }
  }

  function checkSize(element, scale, name) {
    const size = parseFloat(getComputedStyle(element).fontSize) * scale;
    if (size < smallest - 0.01) faults.push(`too small, ${size.toFixed(1)} px: ${name}`);
  }

  let text = "";
  const pictures = [];
  const nodes = document.createTreeWalker(sheet, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
  while (nodes.nextNode()) {
    const node = nodes.currentNode;
    const element = node instanceof Text ? node.parentElement : node;
    if (!isShown(element) || element.parentElement.closest(".formula")) continue;
    if (node instanceof Text) {
      if (body.contains(node)) text += node.data;
      if (!node.data.trim()) continue;
      const range = document.createRange();
      range.selectNode(node);
      const boxes = [...range.getClientRects()];
      // Spaces may hang over the edge at the end of a wrapped line. They have boxes of their own.
      checkPlace(element, boxes.filter((box) => box.width > 16 * zoom || boxes.length === 1), node.data);
      checkSize(element, element.getScreenCTM?.().a ?? zoom, node.data);
    } else if (node.matches(".formula")) {
      const { tex } = node.dataset;
      const drawing = node.querySelector("svg");
      if (body.contains(node)) text += tex;
      if (node.querySelector("[data-mjx-error], [fill=red]")) faults.push(`bad formula: ${tex}`);
      checkPlace(node.parentElement, [drawing.getBoundingClientRect()], tex);
      // MathJax draws 1000 units to the em.
      const size = 1000 * drawing.getScreenCTM().a;
      if (size < smallest) faults.push(`too small, ${size.toFixed(1)} px: ${tex}`);
    } else if (node.matches("img")) {
      const box = node.getBoundingClientRect();
      checkPlace(node, [box], node.alt);
      const scale = Math.min(box.width / node.naturalWidth, box.height / node.naturalHeight);
      pictures.push({ alt: node.alt, end: node.src.slice(-200), zoom: scale / zoom });
    }
  }
  const headings = [...body.querySelectorAll(":is(.heading, .prose) > :is(h1, h2, h3, h4, h5, h6)")];
  if (headings.some((heading) => heading.parentElement !== body.firstElementChild)) {
    faults.push("a heading starts no slide");
  }
  return {
    slide: [...slide.parentElement.children].indexOf(slide) + 1,
    isLast: !slide.nextElementSibling && !slide.querySelector(".fragment:not(.visible)"),
    headings: headings.map((heading) => heading.textContent),
    text, pictures, faults,
  };
}
