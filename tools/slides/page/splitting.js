// Cutting a block that is too tall for one slide. A cut is a place in it: [node, offset].

const PIECES = ".row, li, tbody > tr, p, figure, .group, table, details, h1, h2, h3, h4, blockquote";

// The longest start of `block` for which `fits` holds, and the rest; or null if there is none.
// Cuts that read badly are tried only `atAnyCost`.
function split(block, fits, atAnyCost) {
  const choices = [bestCuts, goodCuts];
  if (atAnyCost) choices.push(cutsBetweenPieces, cutsAtWords, cutsAtLetters);
  for (const findCuts of choices) {
    const cut = lastThatHolds(findCuts(block), (cut) => fits(before(block, cut)));
    if (cut) return [before(block, cut), after(block, cut)];
  }
  return null;
}

// A binary search: once a start is too tall, every longer one is.
function lastThatHolds(cuts, holds) {
  let [low, high] = [0, cuts.length];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (holds(cuts[middle])) low = middle + 1;
    else high = middle;
  }
  return cuts[low - 1];
}

function laterPieces(block) {
  return [...block.querySelectorAll(PIECES)].filter((piece) => piece.previousElementSibling);
}

function cutBefore(piece) {
  return [piece.parentNode, [...piece.parentNode.childNodes].indexOf(piece)];
}

function cutsBetweenPieces(block) {
  return laterPieces(block).map(cutBefore);
}

// These keep each table, figure and list whole, and cut a listing only after an empty line.
function bestCuts(block) {
  const isBest = (piece) =>
    piece.matches(".row") ? startsParagraph(piece) : !piece.parentNode.closest("table, figure, ol, ul");
  return laterPieces(block).filter(isGoodStart).filter(isBest).map(cutBefore);
}

function startsParagraph(row) {
  return /^\S/.test(row.textContent) && !row.previousElementSibling.textContent.trim();
}

function goodCuts(block) {
  return laterPieces(block).filter(isGoodStart).map(cutBefore);
}

// A good cut leaves no heading behind, parts no note from what it explains, and strands no line.
function isGoodStart(piece) {
  const siblings = piece.parentNode.children;
  const place = [...siblings].indexOf(piece);
  if (piece.matches(".row, tr")) return place >= 3 && siblings.length - place >= 3;
  const isIntroduced = piece.previousElementSibling.matches("h1, h2, h3, h4, details");
  return !isIntroduced && !piece.matches("figcaption *, p:has(> small), .notes");
}

function cutsAtWords(block) {
  return cutsInText(block, /(?<=\s)\S/gu);
}

function cutsAtLetters(block) {
  return cutsInText(block, /(?<=\S)\S/gu);
}

function cutsInText(block, pattern) {
  const cuts = [];
  const texts = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const text = texts.currentNode;
    if (text.parentElement.closest("svg, .formula, thead")) continue;
    for (const match of text.data.matchAll(pattern)) cuts.push([text, match.index]);
  }
  return cuts;
}

function before(block, cut) {
  return copyBetween(block, [block, 0], cut);
}

// The rest of a table gets the table's head again, and the rest of a list goes on counting.
function after(block, cut) {
  const rest = copyBetween(block, cut, [block, block.childNodes.length]);
  const cutThrough = [];
  for (let node = cut[0]; node !== block; node = node.parentNode) cutThrough.unshift(node);
  let next = rest.firstChild;
  for (const original of cutThrough) {
    const copy = next;
    next = copy.firstChild;
    if (original.nodeName === "LI") copy.classList.add("continued");
    if (original.nodeName === "OL") {
      copy.start = original.start + original.children.length - copy.children.length;
    }
    if (original.tHead && !copy.tHead) copy.prepend(original.tHead.cloneNode(true));
  }
  return rest;
}

function copyBetween(block, start, end) {
  const range = document.createRange();
  range.setStart(...start);
  range.setEnd(...end);
  const copy = block.cloneNode(false);
  copy.append(range.cloneContents());
  return copy;
}
