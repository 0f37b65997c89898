// Filling slides with blocks. A slide's size is fixed, and reveal.js scales it to the screen, so
// the slides are the same on every screen.

// A picture is enlarged, since its labels were made for reading up close.
const PICTURE_ZOOM = { most: 1.8, least: 1.45 };
const BLOCK_GAP = 14; // In pixels, as in slides.css.

class Layout {
  sheets = [];
  #heading = "";

  constructor(workbench) {
    this.workbench = workbench;
  }

  addAll(blocks) {
    this.#newSheet();
    for (const group of groupsOf(blocks)) {
      const room = this.#onNewSheet(() => this.#body.getBoundingClientRect());
      for (const block of group) {
        if (block.matches(".picture")) sizePicture(block, room);
        for (const table of block.querySelectorAll("table")) fitTable(table, room);
      }
      this.#addGroup(group);
    }
  }

  get #body() {
    return this.sheets.at(-1).querySelector(".body");
  }

  #addGroup(group) {
    const [first] = group;
    if (first.matches(".heading")) {
      this.#heading = "";
      this.#startSheet();
      this.#add(first);
      this.#heading = first.firstElementChild.innerHTML;
      return;
    }
    if (first.matches("[data-starts-slide]")) this.#startSheet();
    const isUnderHeading = this.#body.lastElementChild?.matches(".heading");
    if (!this.#fits(group) && !isUnderHeading && this.#fitsOnNewSheet(group)) this.#startSheet();
    else if (group.length > 1 && !this.#fits(group)) {
      // They cannot all stay together, so let the first go: a picture keeps its caption.
      this.#add(first);
      this.#addGroup(group.slice(1));
      return;
    }
    for (const block of group) this.#add(block);
  }

  // Put the block on this slide, or else whole on the next, or else in parts on several.
  #add(block) {
    while (!this.#fits([block])) {
      const isEmpty = !this.#body.hasChildNodes();
      const mustSplit = isEmpty || !this.#fitsOnNewSheet([block]);
      const parts = mustSplit && split(block, (start) => this.#fits([start]), isEmpty);
      if (parts) {
        this.#body.append(parts[0]);
        block = parts[1];
      } else if (isEmpty) {
        block.classList.add("scrolling"); // It cannot be cut, but must stay within reach.
        break;
      }
      this.#newSheet();
    }
    this.#body.append(block);
  }

  #fits(blocks) {
    this.#body.append(...blocks);
    const fits = this.#body.scrollHeight <= this.#body.clientHeight;
    for (const block of blocks) block.remove();
    return fits;
  }

  #fitsOnNewSheet(blocks) {
    return this.#onNewSheet(() => this.#fits(blocks));
  }

  #onNewSheet(measure) {
    this.#newSheet();
    const result = measure();
    this.sheets.pop().remove();
    return result;
  }

  #startSheet() {
    if (!this.#body.hasChildNodes()) this.sheets.pop().remove();
    this.#newSheet();
  }

  // A slide that goes on with a section repeats the section's heading in small type.
  #newSheet() {
    const sheet = document.createElement("div");
    sheet.className = "sheet";
    sheet.innerHTML = `<header>${this.#heading}</header><div class="body"></div>`;
    this.workbench.append(sheet);
    this.sheets.push(sheet);
  }
}

// Runs of blocks that should share a slide.
function groupsOf(blocks) {
  const groups = [];
  for (const block of blocks) {
    const isWanted = groups.at(-1)?.at(-1).matches("[data-stays-with-next]");
    if (isWanted && !block.matches("[data-starts-slide]")) groups.at(-1).push(block);
    else groups.push([block]);
  }
  return groups;
}

// The picture takes its full height where there is room, and yields a little to its neighbours.
function sizePicture(block, room) {
  const { naturalWidth, naturalHeight } = block.querySelector("img");
  const next = block.nextElementSibling;
  const caption = next?.matches(".caption") ? next.offsetHeight : 0;
  const tallest = room.height - Math.min(caption, room.height / 3) - BLOCK_GAP - 1;
  const zoom = Math.min(PICTURE_ZOOM.most, room.width / naturalWidth, tallest / naturalHeight);
  block.style.height = `${naturalHeight * zoom}px`;
  block.style.minHeight = `${naturalHeight * Math.min(zoom, PICTURE_ZOOM.least)}px`;
}

function fitTable(table, room) {
  repeatSpanningCells(table);
  if (table.offsetWidth > room.width) table.classList.add("too-wide");
}

// A cell that spans rows is repeated in each, so that a slide can end after any row.
function repeatSpanningCells(table) {
  for (const row of table.querySelectorAll(":scope > tbody > tr")) {
    for (const cell of row.querySelectorAll(":scope > [rowspan]")) {
      const below = row.nextElementSibling;
      if (below && cell.rowSpan > 1) {
        const copy = cell.cloneNode(true);
        copy.rowSpan -= 1;
        below.insertBefore(copy, below.cells[cell.cellIndex] ?? null);
      }
      cell.rowSpan = 1;
    }
  }
}
