"use strict";
const PAGE = 100; // rows are made on demand, so that 100,000 cases open at once
const OPEN = 3;
const WORST_FIRST = ["error", "failed", "unexpected_success", "passed", "expected_failure", "skipped"];
const $ = (id) => document.getElementById(id);
const [report, ...rows] = JSON.parse($("data").textContent);
const number = (value) => value.toLocaleString("en");
const words = (outcome) => outcome.replace("_", " ");
const isFailing = (row) => WORST_FIRST.indexOf(row.outcome) < WORST_FIRST.indexOf("passed");
let outcome = "all";
let matching = [];

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children); // a string becomes a text node
  return element;
}

function drawSummary() {
  document.title = `${report.report_name} · dshlite`;
  $("name").textContent = report.report_name;
  $("verdict").append(report.passed ? make("span", "passed", "Passed") : make("span", "failed", "Failed"));
  $("time").textContent = report.generate_time.replace("T", " ").replace("Z", " UTC");
  const figures = {
    "pass rate": `${report.pass_rate}%`,
    cases: number(report.total_cases),
    "average score": report.avg_score ?? "-",
    seconds: report.duration.toFixed(2),
    calls: number(report.calls),
    tokens: number(report.tokens),
  };
  for (const [name, value] of Object.entries(figures)) $("figures").append(make("div", "", make("b", "", value), name));
  const drift = report.baseline ?? { flagged: {}, new: [], missing: [] };
  const lists = {
    "Outside the baseline's usual spread": Object.entries(drift.flagged).map(([id, why]) => `${id} (${why})`),
    "New since the baseline": drift.new,
    "Missing since the baseline": drift.missing,
  };
  const changes = Object.entries(lists).filter(([, items]) => items.length)
    .map(([title, items]) => `${title}, ${number(items.length)}: ${items.slice(0, 20).join(", ")}`);
  for (const note of [...report.faults, ...report.notes, ...changes]) $("notes").append(make("p", "", note));
}

function drawHistogram() {
  const bins = Array(11).fill(0);
  for (const row of rows) if (row.score !== null) bins[Math.max(0, Math.floor(row.score / 10))]++;
  const tallest = Math.max(...bins);
  $("chart").hidden = !tallest;
  bins.forEach((count, at) => {
    const bar = make("i", "");
    bar.style.height = `${(56 * count) / tallest}px`;
    $("histogram").append(make("div", "", count || "", bar, make("span", "dim", at * 10)));
  });
}

function drawFilters() {
  for (const name of ["all", ...WORST_FIRST]) {
    const count = rows.filter((row) => name === "all" || row.outcome === name).length;
    if (!count) continue;
    const button = make("button", "", `${words(name)} ${number(count)}`);
    button.value = name;
    button.onclick = () => { outcome = name; filter(); };
    $("filters").append(button, " ");
  }
  const groups = new Set(rows.flatMap((row) => row.groups));
  $("group").hidden = groups.size < 2;
  $("group").append(new Option("all groups", ""));
  for (const group of groups) $("group").append(new Option(group));
}

function drawBody(row) {
  const body = make("div", "");
  const section = (title, className, ...content) => {
    if (content[0]) body.append(make("h3", "", title), make("pre", className, ...content));
  };
  for (const part of row.parts) {
    section(part.title || "What went wrong", "", part.text);
    section("Prompt", "", part.prompt);
    section("Answer", "", ...part.answer.map(([kind, text]) => (kind ? make("mark", kind, text) : text)));
  }
  section("Output", "", row.output);
  section("Replay", "replay", row.replay);
  return body;
}

function drawRow(row, at) {
  const figures = [row.runs, row.score === null ? `${row.seconds.toFixed(2)} s` : `score ${row.score}`];
  const details = make("details", "", make("summary", "",
    make("span", row.outcome, words(row.outcome)),
    make("span", "id", row.id),
    make("span", "headline dim", row.parts[0].headline || ""),
    make("span", "dim", figures.filter(Boolean).join(" · "))), drawBody(row));
  details.open = at < OPEN && isFailing(row);
  return details;
}

function drawMore() {
  const shown = $("rows").childElementCount;
  $("rows").append(...matching.slice(shown, shown + PAGE).map((row, at) => drawRow(row, shown + at)));
  $("count").textContent = `${number($("rows").childElementCount)} of ${number(matching.length)} shown`;
  $("more").hidden = $("rows").childElementCount === matching.length;
}

function searchText(row) {
  const parts = row.parts.flatMap((part) => [part.text, part.prompt, part.answer.map(([, text]) => text).join("")]);
  return (row.searchText ??= [row.id, ...parts].join("\n").toLowerCase());
}

function filter() {
  const query = $("search").value.trim().toLowerCase();
  const group = $("group").value;
  for (const button of $("filters").children) button.ariaPressed = button.value === outcome;
  matching = rows.filter((row) => (outcome === "all" || row.outcome === outcome)
    && (!group || row.groups.includes(group)) && (!query || searchText(row).includes(query)));
  $("rows").replaceChildren();
  drawMore();
}

rows.sort((a, b) => isFailing(b) - isFailing(a));
drawSummary();
drawHistogram();
drawFilters();
$("search").oninput = $("group").onchange = filter;
$("more").onclick = drawMore;
filter();
