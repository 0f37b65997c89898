// Makes each figure follow its controls. The page lists a caption and a picture's file for every
// state; a picture is fetched when its state, or one a step away, is reached.
document.querySelectorAll(".site-figure").forEach((figure) => {
  const NOT_LOADED = "⚠ This picture could not be loaded. Check your connection, and try again.";
  const { controls, frames } = JSON.parse(figure.querySelector("script").textContent);
  const form = figure.querySelector("form");
  const inputs = [...form.elements];
  const image = figure.querySelector("img");
  const caption = figure.querySelector(".site-caption");
  const fetched = new Map();

  function stopOf(input) {
    if (input.type === "range") return input.valueAsNumber;
    if (input.type === "checkbox") return Number(input.checked);
    return input.selectedIndex ?? 0; // A text has one stop.
  }

  // The frames are in the order of counting: the last control changes fastest.
  function frameAt(state) {
    return frames[state.reduce((sum, stop, n) => sum * controls[n].stops.length + stop, 0)];
  }

  const currentFrame = () => frameAt(inputs.map(stopOf));

  // Resolves to the loaded picture, or to null. One that failed is tried again next time.
  function load(name) {
    if (!fetched.has(name)) {
      const picture = new Image();
      picture.src = figure.dataset.folder + name;
      const forget = () => {
        fetched.delete(name);
        return null;
      };
      fetched.set(name, picture.decode().then(() => picture, forget));
    }
    return fetched.get(name);
  }

  function loadNeighbours() {
    const state = inputs.map(stopOf);
    state.forEach((stop, n) => {
      for (const next of [stop - 1, stop + 1].filter((own) => own in controls[n].stops)) {
        const { picture } = frameAt(state.with(n, next));
        if (picture) load(picture);
      }
    });
  }

  function updateReadouts() {
    inputs.forEach((input, n) => {
      if (input.type !== "range") return;
      const label = controls[n].stops[stopOf(input)];
      input.setAttribute("aria-valuetext", label);
      input.nextElementSibling.textContent = label;
    });
  }

  async function follow() {
    updateReadouts();
    const frame = currentFrame();
    figure.setAttribute("aria-busy", "true");
    const picture = frame.picture && (await load(frame.picture));
    if (frame !== currentFrame()) return; // The controls have moved on.
    if (picture) image.src = picture.src;
    // The last picture was of other values, and must not stand beside a message.
    image.style.visibility = picture ? "" : "hidden";
    caption.textContent = frame.picture && !picture ? NOT_LOADED : frame.caption;
    figure.removeAttribute("aria-busy");
    loadNeighbours();
  }

  inputs.forEach((input) => (input.disabled = false));
  form.addEventListener("input", follow);
  form.addEventListener("pointerenter", loadNeighbours);
  form.addEventListener("focusin", loadNeighbours);
  form.addEventListener("submit", (event) => event.preventDefault());
});
