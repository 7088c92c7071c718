// The comparison page: the verdict, the figures of both runs, and the cases that differ.

const TONES = {
  worse: "bad",
  error: "bad",
  better: "good",
  changed: "plain",
  missing: "warning",
  new: "plain",
};
const VERDICT_TONES = { worse: "bad", "cannot tell": "warning", "no worse": "good" };

function drawHeading() {
  const { outcome, old: before, new: after } = summary;
  const names = [...new Set([before.name, after.name])].join(" → ");
  document.title = `${names} · dshlite comparison`;
  const verdict = badge(VERDICT_TONES[outcome], outcome[0].toUpperCase() + outcome.slice(1));
  fill(byId("heading"), verdict, " ", names);
  fill(byId("verdict"), sentence(summary.verdict));
  const facts = [`Old: ${moment(before.started)}`, `New: ${moment(after.started)}`];
  fill(byId("subheading"), joined(...facts, `${counted(summary.unchanged, "case")} unchanged`));
}

function figure(value, unit, signDisplay = "auto") {
  const maximumFractionDigits = unit === "s" ? 3 : 1;
  const format = { maximumFractionDigits, signDisplay, roundingMode: "halfEven" }; // as the console
  return value.toLocaleString("en", format) + (unit === "s" ? "\u00a0s" : unit);
}

/** A change of a percentage is in points, and so has no unit. */
function change(value, unit) {
  return figure(value, unit === "%" ? "" : unit, "exceptZero");
}

function toneOf(gain) {
  if (Math.abs(gain) < 0.05) return "plain";
  return gain > 0 ? "good" : "bad";
}

function drawMeasure({ name, old: before, new: after, unit, interval }) {
  const range = interval?.map((end) => change(end, unit)).join(" to ");
  // Without an interval there is no telling a change from noise, so it gets no colour.
  const tone = interval ? toneOf(after - before) : "plain";
  const difference = [
    make(`b.${tone}`, change(after - before, unit)),
    range && make("div.interval.dim", "95% interval ", make("span", range)),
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
    make("td", make(`b.${toneOf(after - before)}`, change(after - before, "%"))),
  );
}

const spoken = (view, role) => view?.conversation?.find((message) => message.role === role);
const questionOf = (view) => spoken(view, "question")?.text;
const answerOf = (view) => spoken(view, "answer")?.text ?? view?.answer;

/** Both texts as messages, with the differing words marked if there are two to compare. */
function drawPair(role, before, after) {
  const marks = before && after ? differingWords(before, after) : [];
  return [before, after].map((text, at) => text && drawMessage({ role, text, marks: marks[at] }));
}

function drawBody(row) {
  const views = [row.old, row.new];
  const questions = views.map(questionOf);
  const isAskedAlike = !(row.old && row.new) || questions[0] === questions[1];
  const question = questions.find(Boolean);
  const ownQuestions = isAskedAlike ? [] : drawPair("question", ...questions);
  const answers = drawPair("answer", ...views.map(answerOf));
  return [
    isAskedAlike && question && drawMessage({ role: "question", text: question }),
    make(
      "div.columns.sides",
      drawSide("Old", row.was, row.old, [ownQuestions[0], answers[0]]),
      drawSide("New", row.now, row.new, [ownQuestions[1], answers[1]]),
    ),
    drawWhole("old", row.old),
    drawWhole("new", row.new),
    section("Run it again", row.new?.replay && drawCommand(row.new.replay)),
  ];
}

function drawSide(side, standing, view, messages) {
  if (!view) return section(side, make("p.dim", "This run did not have the case."));
  const cost = [view.tokens && counted(view.tokens, "token"), timeTaken(view)];
  const toolCalls = spoken(view, "answer")?.toolCalls;
  return section(joined(side, standing, ...cost), [
    messages,
    toolCalls && drawMessage({ role: "tools", toolCalls }),
    view.failures?.map(drawFailure),
    view.checks?.filter((check) => !check.passed && check.message).map(drawCheck),
  ]);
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
fill(byId("measures"), summary.measures.map(drawMeasure));
fill(byId("tags"), summary.tags.map(drawTag));
byId("by-tag").hidden = !summary.tags.length;
new CaseList({ tones: TONES, drawFigures, drawBody });
