// The list of cases that both pages have, with its filters and its search.

const ROWS_AT_A_TIME = 100; // rows are made on demand, so that thousands of cases open at once
const MOST_OPEN_AT_FIRST = 3;
// A search for a forbidden word finds the answers that have it, not every case that forbids it.
const NOT_SEARCHED = new Set("outcome role kind marks replay forbidden excluding".split(" "));

/** Case, width and spaces make no difference to a search. */
const foldForSearch = (text) => text.normalize("NFKC").toLowerCase().replace(/\s+/g, "");

function textsIn(value) {
  if (typeof value === "string") return [value];
  if (typeof value !== "object" || value === null) return [];
  const names = Object.keys(value).filter((name) => !NOT_SEARCHED.has(name));
  return names.flatMap((name) => textsIn(value[name]));
}

const searchTexts = new WeakMap();

function holdsAll(row, words) {
  if (!words.length) return true;
  if (!searchTexts.has(row)) searchTexts.set(row, foldForSearch(textsIn(row).join("\0")));
  return words.every((word) => searchTexts.get(row).includes(word));
}

class CaseList {
  /**
   * `tones` gives the tone of each outcome, in the order of the filter buttons.
   * `drawFigures(row)` and `drawBody(row)` draw the end of a row, and what it opens to.
   * `onNarrow(rows)` hears which rows the tag and the search have left.
   */
  constructor({ tones, drawFigures, drawBody, onNarrow = () => {} }) {
    Object.assign(this, { tones, drawFigures, drawBody, onNarrow });
    this.rowsById = new Map();
    this.anchors = new Map();
    this.places = new Map(); // how the reader left the list at each address
    for (const row of rows) this.addAnchor(row);
    this.drawControls();
    addEventListener("popstate", () => {
      this.keepPlace();
      this.followAddress();
    });
    this.followAddress();
    if (!location.hash) this.openFewFailures();
  }

  /** Merged traces can hold one ID twice, and each row needs an address of its own. */
  addAnchor(row) {
    let anchor = row.id;
    for (let copy = 2; this.rowsById.has(anchor); copy++) anchor = `${row.id}~${copy}`;
    this.rowsById.set(anchor, row);
    this.anchors.set(row, anchor);
  }

  drawControls() {
    const present = new Set(rows.map((row) => row.outcome));
    for (const outcome of ["all", ...Object.keys(this.tones).filter((name) => present.has(name))]) {
      const button = make("button");
      button.value = outcome;
      button.onclick = () => this.filterBy({ outcome: outcome === "all" ? "" : outcome });
      byId("filters").append(button);
    }
    this.drawTagMenu();
    byId("group").onchange = (event) => this.filterBy({ tag: event.target.value });
    // The Back button undoes a whole search, not one letter of it.
    const search = byId("search");
    search.oninput = () => this.filterBy({ q: search.value }, { replace: Boolean(this.state.q) });
    byId("more").onclick = () => this.drawMore(ROWS_AT_A_TIME)[0].firstChild.focus();
  }

  drawTagMenu() {
    const tags = [...new Set(rows.flatMap((row) => row.tags ?? []))].sort();
    const classes = [...new Set(rows.flatMap((row) => row.group ?? []))];
    const kinds = Object.entries({ Tags: tags, Classes: classes.length > 1 ? classes : [] });
    const present = kinds.filter(([, names]) => names.length);
    const everything = present.map(([kind]) => kind.toLowerCase()).join(" and ");
    const menus = present.map(([label, names]) => {
      const options = names.map((name) => Object.assign(make("option", name), { value: name }));
      return Object.assign(make("optgroup", options), { label });
    });
    fill(byId("group"), new Option(`All ${everything}`, ""), menus).hidden = !menus.length;
  }

  filterBy(filters, { replace = false } = {}) {
    this.keepPlace();
    this.state = { ...this.state, ...filters, id: "" };
    writeAddress(this.state, { replace });
    this.draw();
  }

  keepPlace() {
    const drawn = [...byId("rows").children];
    const open = new Set(drawn.filter((details) => details.open));
    this.places.set(addressOf(this.state), { matching: this.matching, drawn, open, top: scrollY });
  }

  returnTo({ matching, drawn, open, top }) {
    this.matching = matching;
    for (const details of drawn) details.open = open.has(details);
    fill(byId("rows"), drawn);
    this.drawMore(0);
    scrollTo(0, top);
  }

  followAddress() {
    this.state = readAddress((text) => this.rowsById.has(text));
    byId("search").value = this.state.q;
    this.draw();
    const place = this.places.get(addressOf(this.state));
    if (place) this.returnTo(place);
  }

  draw() {
    const { id, outcome, tag, q } = this.state;
    const words = q.split(/\s+/).map(foldForSearch).filter(Boolean);
    const isTheTag = (name) => name.toLowerCase() === tag.toLowerCase();
    const hasTag = (row) => !tag || row.group === tag || row.tags?.some(isTheTag);
    const narrowed = rows.filter((row) => hasTag(row) && holdsAll(row, words));
    this.onNarrow(narrowed);
    this.drawCounts(narrowed);
    const chosen = [...byId("group").options].find((option) => isTheTag(option.value));
    byId("group").value = chosen?.value ?? tag;
    this.matching = narrowed.filter((row) => !outcome || row.outcome === outcome);

    const linked = this.rowsById.get(id);
    fill(byId("not-found"), `This page has no case "${id}".`).hidden = !id || Boolean(linked);
    if (linked && !this.matching.slice(0, ROWS_AT_A_TIME).includes(linked)) {
      this.matching = [linked, ...this.matching.filter((row) => row !== linked)];
    }
    fill(byId("rows"));
    const drawn = this.drawMore(ROWS_AT_A_TIME);
    if (linked) this.goTo(drawn[this.matching.indexOf(linked)]);
  }

  drawCounts(narrowed) {
    for (const button of byId("filters").children) {
      const isAll = button.value === "all";
      const count = narrowed.filter((row) => isAll || row.outcome === button.value).length;
      fill(button, `${inWords(button.value)} `, make("b", number(count)));
      button.ariaPressed = button.value === (this.state.outcome || "all");
    }
  }

  drawMore(count) {
    const start = byId("rows").childElementCount;
    const drawn = this.matching.slice(start, start + count).map((row) => this.drawRow(row));
    byId("rows").append(...drawn);
    const shown = start + drawn.length;
    const total = this.matching.length;
    const nothing = rows.length ? "Nothing matches these filters." : "There is nothing to list.";
    fill(byId("count"), total ? `${number(shown)} of ${number(total)} shown` : nothing);
    byId("more").hidden = shown === total;
    return drawn;
  }

  drawRow(row) {
    const heading = [
      badge(this.tones[row.outcome], inWords(row.outcome)),
      make(
        "span.title",
        make("span.id", row.id),
        row.flaky && badge("warning", "flaky"),
        row.tags?.map((tag) => make("span.chip.tag", tag)),
      ),
      make("span.figures.dim", this.drawFigures(row)),
      row.reason && make("span.reason", row.reason),
      row.flag && make("span.flag", make("b", "baseline: "), row.flag),
    ];
    const details = foldable("details.row", heading, () => make("div.body", this.drawBody(row)));
    details.firstChild.onclick = (event) => {
      event.preventDefault();
      this.toggle(details, this.anchors.get(row));
    };
    return details;
  }

  toggle(details, anchor) {
    this.keepPlace();
    details.open = !details.open;
    details.draw();
    if (details.open) this.state.id = anchor;
    else if (this.state.id === anchor) this.state.id = "";
    else return;
    writeAddress(this.state);
  }

  goTo(details) {
    this.open(details);
    details.firstChild.focus({ preventScroll: true });
    details.scrollIntoView();
  }

  open(details) {
    details.open = true;
    details.draw();
  }

  /** With only a few failures, they are what the reader has come for. With many, the list is. */
  openFewFailures() {
    const isFailure = (row) => this.tones[row.outcome] === "bad";
    if (rows.filter(isFailure).length > MOST_OPEN_AT_FIRST) return;
    [...byId("rows").children].forEach((details, at) => {
      if (isFailure(this.matching[at])) this.open(details);
    });
  }
}

history.scrollRestoration = "manual"; // `returnTo` or the open case decides where the page stands
