"use strict";
// Small tools for building a page. Every text goes through `make`, so it never becomes markup.

const byId = (id) => document.getElementById(id);
const [summary, ...rows] = JSON.parse(byId("data").textContent);

// Control characters, and the invisible ones that split words or turn a line around.
const HIDDEN = /[\0-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060-\u2069\ufeff]|\p{Cs}/gu;

function spellOutHidden(text) {
  const spell = (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replaceAll("\r\n", "\n").replace(HIDDEN, spell);
}

/**
 * Make an element from a name such as "span.tag.small". A child is a text, a node or a list of
 * them; one that is absent (undefined, null or false) is left out.
 */
function make(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) element.append(child);
    else if (isPresent(child)) element.append(spellOutHidden(String(child)));
  }
  return element;
}

const isPresent = (value) => value !== undefined && value !== null && value !== false;
const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 2 });
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const seconds = (value) => `${value.toFixed(2)}\u00a0s`;
const timeTaken = (view) => view.seconds >= 0.01 && seconds(view.seconds); // less is not told
const moment = (unixTime) =>
  `${new Date(unixTime * 1000).toISOString().slice(0, 16).replace("T", " ")} UTC`;
const inWords = (name) => name.replaceAll("_", " ");
const joined = (...facts) => facts.filter(Boolean).join(" · ");
const sum = (values) => values.reduce((total, value) => total + (value ?? 0), 0);

/** `tone` is "good", "bad", "warning" or "plain". */
function badge(tone, text) {
  return make(`span.badge.${tone}`, text);
}

const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const sentence = (text) => capitalised(text.endsWith(".") ? text : `${text}.`);

const drawNote = (text) => make("p.remark", make("b", "Note: "), text);

function drawRemarks({ faults = [], warnings = [], notes = [] }) {
  fill(
    byId("remarks"),
    faults.map((text) => make("p.remark.bad", make("b", "Fault: "), text)),
    warnings.map((text) => make("p.remark.warning", make("b", "Warning: "), text)),
    notes.map(drawNote),
  );
}

/** Cut `text` at its marks, each [start, end, kind], counted in characters as Python does. */
function markedText(text, marks = []) {
  if (!marks.length) return [text];
  const characters = Array.from(text);
  const slice = (start, end) => characters.slice(start, end).join("");
  const pieces = [];
  let done = 0;
  for (const [start, end, kind] of marks) {
    pieces.push(slice(done, start), make(`mark.${kind}`, slice(start, end)));
    done = end;
  }
  return [...pieces, slice(done)];
}

/** Open each long text at its first mark, and let the keyboard scroll it. */
function revealMarks(container) {
  const texts = [...container.querySelectorAll(".text")];
  for (const text of texts.filter((box) => box.scrollHeight > box.clientHeight)) {
    text.tabIndex = 0;
    const mark = text.querySelector("mark");
    if (mark) text.scrollTop = mark.offsetTop - text.clientHeight / 3;
  }
}

/** A part that is closed at first, and drawn when it is opened. */
function foldable(name, heading, drawContent) {
  const details = make(name, make("summary", heading));
  details.draw = () => {
    if (!details.open || details.childElementCount > 1) return;
    details.append(drawContent());
    revealMarks(details);
  };
  details.addEventListener("toggle", details.draw);
  return details;
}
