// Lay the slides out once all that decides a block's size has loaded, and hand them to reveal.js.

async function start() {
  const workbench = document.getElementById("workbench");
  const source = document.getElementById("blocks");
  await Promise.allSettled([
    ...[...document.fonts].map((font) => font.load()),
    ...[...source.querySelectorAll("img")].map((picture) => picture.decode()),
  ]);
  await drawFormulas(source);

  const layout = new Layout(workbench);
  layout.addAll([...source.children]);
  const { offsetWidth: width, offsetHeight: height } = layout.sheets[0];
  document.querySelector(".slides").append(...layout.sheets.map(asSlide));
  workbench.remove();
  document.getElementById("waiting").remove();

  await Reveal.initialize({
    width,
    height,
    margin: 0,
    maxScale: 10,
    center: false,
    controls: false,
    hash: true,
    hashOneBasedIndex: true,
    slideNumber: "c/t",
    transition: "none",
    // The overview, and the scrolling view of a narrow window, would give answers away.
    overview: false,
    scrollActivationWidth: null,
  });
}

// A slide opens with its heading and its first step. Each further step waits for a key.
function asSlide(sheet) {
  let step = 0;
  for (const block of sheet.querySelectorAll(".body > .block")) {
    const isFirst = block.matches(":first-child, .heading + *");
    if (block.matches("[data-starts-step]") && !isFirst) step += 1;
    if (step > 0) {
      block.classList.add("fragment");
      block.dataset.fragmentIndex = step;
    }
  }
  const slide = document.createElement("section");
  slide.append(sheet);
  return slide;
}

start();
