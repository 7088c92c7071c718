// The report page: the verdict, the figures, and every test or case, failures first.

const TONES = {
  error: "bad",
  failed: "bad",
  unexpected_success: "bad",
  passed: "good",
  expected_failure: "plain",
  skipped: "plain",
};
const MOST_NAMED = 20;
const TALLEST_BAR = 44; // pixels

const isFailing = (row) => TONES[row.outcome] === "bad";

function drawHeading() {
  document.title = `${summary.report_name} · dshlite`;
  const failing = rows.filter(isFailing).length;
  const verdict = summary.passed ? badge("good", "Passed") : badge("bad", "Failed");
  let rule = summary.rule;
  if (rule && summary.passed && failing) rule = `with ${counted(failing, "failure")}, as ${rule}`;
  fill(byId("heading"), verdict, " · ", summary.report_name, " ", rule && make("span.rule", rule));
  fill(byId("subheading"), moment(summary.started));
}

function baselineNotes() {
  if (!summary.baseline) return [];
  const { missing } = summary.baseline;
  const flagged = rows.filter((row) => row.flag).length;
  const notes = [`${counted(flagged, summary.noun)} new, or outside the baseline's usual spread`];
  if (missing.length) {
    const names = missing.slice(0, MOST_NAMED).join(", ");
    const more = missing.length > MOST_NAMED ? ", …" : "";
    notes.push(`${number(missing.length)} missing since the baseline: ${names}${more}`);
  }
  return notes;
}

function drawOverview(shown) {
  const isWhole = shown.length === rows.length;
  const passed = shown.filter((row) => row.outcome === "passed").length;
  const judged = passed + shown.filter(isFailing).length;
  const scores = shown.map((row) => row.score).filter(isPresent);
  const total = (name) => sum(shown.map((row) => row[name]));
  const figures = {
    // Rounded down, so that 99.99 does not read as 100.
    "pass rate": judged ? `${Math.floor((1000 * passed) / judged) / 10}%` : "–",
    passed: `${number(passed)} of ${number(judged)}`,
    ...(summary.flaky > 0 && { flaky: number(shown.filter((row) => row.flaky).length) }),
    "average score": scores.length ? number(sum(scores) / scores.length) : "–",
    // The run's own figures count its fixtures too, and threads that overlap only once.
    time: seconds(isWhole ? summary.duration : total("seconds")),
    calls: number(isWhole ? summary.calls : total("callCount")),
    tokens: number(isWhole ? summary.tokens : total("tokens")),
    ...(isWhole && summary.costs),
  };
  const drawFigure = ([name, value]) => make("div", make("dt.dim", name), make("dd", value));
  fill(byId("figures"), Object.entries(figures).map(drawFigure));
  const scope = `For ${number(shown.length)} of ${counted(rows.length, summary.noun)}.`;
  fill(byId("scope"), scope).hidden = isWhole;
  drawHistogram(scores);
}

function drawHistogram(scores) {
  const bins = Array(11).fill(0); // one for each ten points, and one for 100
  for (const score of scores) bins[Math.min(10, Math.max(0, Math.floor(score / 10)))]++;
  const tallest = Math.max(...bins, 1);
  const drawBin = (count, at) => {
    const bar = make("i");
    bar.style.height = `${(TALLEST_BAR * count) / tallest}px`;
    return make("div", count > 0 && count, bar, make("span.dim", at * 10));
  };
  fill(byId("histogram"), bins.map(drawBin));
  byId("chart").hidden = !rows.some((row) => isPresent(row.score));
}

function drawFigures(row) {
  return joined(
    row.calls?.some((call) => call.loose) && "loose match",
    row.runs,
    isPresent(row.score) && `score ${number(row.score)}`,
    timeTaken(row),
  );
}

rows.sort((a, b) => isFailing(b) - isFailing(a) || Boolean(b.flag) - Boolean(a.flag));
drawHeading();
drawRemarks({ ...summary, notes: [...summary.notes, ...baselineNotes()] });
new CaseList({ tones: TONES, drawFigures, drawBody: drawEvidence, onNarrow: drawOverview });
