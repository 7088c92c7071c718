// The comparison page: the verdict, the figures of each run, and the cases that differ.

const TONES = {
  worse: "bad",
  error: "bad",
  better: "good",
  changed: "plain",
  missing: "warning",
  new: "plain",
};
const VERDICT_TONES = { worse: "bad", "cannot tell": "warning", "no worse": "good", better: "good" };

const verdictBadge = (outcome) => badge(VERDICT_TONES[outcome], capitalised(outcome));

function drawHeading() {
  const names = summary.names.join(" → ");
  document.title = `${names} · dshlite comparison`;
  fill(byId("heading"), verdictBadge(summary.outcome), " · ", names);
  fill(byId("verdict"), sentence(summary.verdict));
  const times = summary.started.map(([name, started]) => `${name}: ${moment(started)}`);
  fill(byId("subheading"), joined(...times));
}

function drawTable(names, body) {
  const head = make("thead", make("tr", names.map((name) => make(name ? "th" : "td", name))));
  return make("table", head, make("tbody", body));
}

function drawRuns([names, ...runs]) {
  const drawCell = (cell, at) => {
    const element = make(at ? "td" : "th", cell);
    element.dataset.label = names[at]; // for a screen that is too narrow for columns
    return element;
  };
  const drawRun = (cells) => make("tr", cells.map(drawCell));
  fill(byId("runs"), drawTable(names, runs.map(drawRun)));
}

function drawComparison({ old: first, new: name, outcome, reason, scope, ...facts }) {
  const measures = drawTable(["", "Old", "New", "Change"], facts.measures.map(drawMeasure));
  const tagNames = ["Pass rate by tag", "Cases", "Old", "New", "Change"];
  const tags = facts.tags.length > 0 && drawTable(tagNames, facts.tags.map(drawTag));
  const unchanged = make("p.dim", `${counted(facts.unchanged, "case")} unchanged.`);
  return [
    summary.comparisons.length > 1 && [
      make("h2", verdictBadge(outcome), ` · ${name} against ${first}`),
      make("p", sentence(reason)),
    ],
    facts.notes.map(drawNote),
    make(
      "div.columns",
      make("section.card.measures", make("p.dim", scope), measures, unchanged),
      tags && make("section.card.by-tag", tags),
    ),
  ];
}

function figure(value, unit, signDisplay = "auto") {
  const format = { maximumFractionDigits: 1, signDisplay, roundingMode: "halfEven" };
  return value.toLocaleString("en", format) + unit; // rounded as on the console
}

/** A change is in points, and so has no unit. */
const change = (value) => figure(value, "", "exceptZero");

function toneOf(gain) {
  if (Math.abs(gain) < 0.05) return "plain";
  return gain > 0 ? "good" : "bad";
}

function drawMeasure({ name, old: before, new: after, unit, interval }) {
  const range = interval.map(change).join(" to ");
  const difference = [
    make(`b.${toneOf(after - before)}`, change(after - before)),
    make("div.interval.dim", "95% interval ", make("span", range)),
  ];
  const cells = [figure(before, unit), figure(after, unit), difference];
  return make("tr", make("th", name), cells.map((cell) => make("td", cell)));
}

function drawTag({ name: tag, cases, old: before, new: after }) {
  const link = make("a", tag);
  link.href = `#?${new URLSearchParams({ tag })}`;
  const hasRows = changedTags.has(tag);
  return make(
    "tr",
    make("th", hasRows ? link : tag),
    make("td", number(cases)),
    make("td", figure(before, "%")),
    make("td", figure(after, "%")),
    make("td", make(`b.${toneOf(after - before)}`, change(after - before))),
  );
}

const questionOf = (view) => view?.conversation?.find(({ role }) => role === "question")?.text;

/** One thing as each run said it, side by side, with the differing words marked. */
function drawPair({ old: before, new: after }) {
  const lines = (said) => (said?.tool_calls ?? []).join("\n");
  const marksOf = (read) => (before && after ? differingWords(read(before), read(after)) : []);
  const [inText, inCalls] = [marksOf((said) => said.text ?? ""), marksOf(lines)];
  const drawSaid = (said, at) => {
    if (!said) return make("div");
    const message = drawMessage({ role: said.label, text: said.text, marks: inText[at] });
    if (!said.tool_calls) return message;
    if (!said.text) message.lastChild.remove(); // it is not empty after all
    message.append(drawToolCall(markedText(lines(said), inCalls[at])));
    return message;
  };
  return make("div.columns.sides", [before, after].map(drawSaid));
}

function drawBody(row) {
  const views = [row.old, row.new];
  const questions = views.map(questionOf);
  const isAskedAlike = !(row.old && row.new) || questions[0] === questions[1];
  const question = questions.find(Boolean);
  const [before, after] = questions.map((text) => text && { label: "question", text });
  return [
    isAskedAlike && question && drawMessage({ role: "question", text: question }),
    make("div.columns.sides", drawSide("Old", row.was, row.old), drawSide("New", row.now, row.new)),
    !isAskedAlike && drawPair({ old: before, new: after }),
    row.pairs?.map(drawPair),
    make("div.columns.sides", views.map(drawFaults)),
    drawWhole("old", row.old),
    drawWhole("new", row.new),
    section("Run it again", row.new?.replay && drawCommand(row.new.replay)),
  ];
}

function drawSide(side, standing, view) {
  if (!view) return section(side, make("p.dim", "This run did not have the case."));
  const cost = [view.tokens && counted(view.tokens, "token"), timeTaken(view)];
  return make("h2", joined(side, standing, ...cost));
}

function drawFaults(view) {
  const checks = (view?.repeats ?? [view]).flatMap((run) => run?.checks ?? []);
  const failed = checks.filter((check) => !check.passed && check.message);
  return make("div", view?.failures?.map(drawFailure), failed.map(drawCheck));
}

function drawWhole(side, view) {
  const drawContent = () => drawEvidence({ ...view, replay: null });
  const heading = `All of the ${side} run: calls, context and checks`;
  return view && foldable("details.whole", heading, drawContent);
}

function drawFigures({ was, now }) {
  return [...new Set([was, now])].filter(Boolean).join(" → ");
}

const changedTags = new Set(rows.flatMap((row) => row.tags ?? row.group ?? []));
drawHeading();
drawRemarks(summary);
drawRuns(summary.runs);
fill(byId("comparisons"), summary.comparisons.map(drawComparison));
new CaseList({ tones: TONES, drawFigures, drawBody });
