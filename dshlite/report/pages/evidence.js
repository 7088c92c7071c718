// Everything that a reader needs to judge one test or case. Its fields come from html.py.

const LONGEST_CHIP = 40; // characters; a longer expected text gets a box of its own

function drawEvidence(view) {
  const calls = section("Model calls", view.calls?.map(drawCall));
  const unchecked = section("Kept, but not checked", view.unchecked && drawFields(view.unchecked));
  const parts = [
    ...(view.failures ?? []).map(drawFailure),
    ...(view.repeats
      ? [drawColumns(view), ...view.repeats.map(drawRepeat), calls, unchecked]
      : [drawColumns(view, calls, unchecked)]),
    section("Output", view.output && make("pre.text", view.output)),
    section("Run it again", view.replay && drawCommand(view.replay)),
  ].filter(Boolean);
  return make("div.evidence", parts.length ? parts : make("p.dim", "No call or check was made."));
}

/** What was said, and beside it what was checked. */
function drawColumns(view, calls, unchecked) {
  const said = [
    section("Conversation", view.conversation?.map(drawMessage)),
    section("Context", view.context?.map(drawText)),
    section("Retrieved", view.retrieved && drawPassages(view.retrieved)),
    calls,
  ].filter(Boolean);
  const checked = [section("Checks", view.checks?.map(drawCheck)), unchecked].filter(Boolean);
  const columns = [said, checked].filter((parts) => parts.length);
  return columns.length > 0 && make("div.columns", columns.map((column) => make("div", column)));
}

function drawRepeat(run) {
  const verdict = badge(run.result === "passed" ? "good" : "bad", run.result);
  return make(
    "div.repeat",
    make("div.line", make("b", capitalised(run.name)), verdict),
    run.errors?.map((error) => make("pre.text.failure", error)),
    drawColumns(run),
  );
}

function drawPassages(passages) {
  if (!passages.length) return make("div.text.dim", "(nothing)");
  return passages.map(({ text, marks }) => drawText(markedText(text, marks)));
}

function section(title, content) {
  return content ? make("section", make("h2", title), content) : null;
}

function drawText(text) {
  return make("div.text", text);
}

function drawFields(fields) {
  return Object.entries(fields).map(([role, text]) => drawMessage({ role, text }));
}

function drawFailure(failure) {
  const source = isPresent(failure.call) && `call ${failure.call + 1}`;
  return section(joined(failure.exception ?? "Failure", failure.subtest, source), [
    make("pre.text.failure", failure.text),
    failure.exchange?.map(drawMessage),
  ]);
}

function drawMessage({ role, tool, text, marks, toolCalls, blamed }) {
  const isFromModel = role === "assistant" || role.startsWith("answer");
  const isEmpty = !text && !toolCalls;
  return make(
    isFromModel ? "div.message.from-model" : "div.message",
    make("div.role", joined(role, tool)),
    text && make("div.text", markedText(text, marks)),
    toolCalls?.map((call) => drawToolCall(blamed?.includes(call) ? make("mark.bad", call) : call)),
    isEmpty && make("div.text.dim", "(empty)"),
  );
}

function drawToolCall(call) {
  return make("pre.text", make("span.dim", "calls "), call);
}

function drawCall(call, at) {
  const heading = [
    make("b", `Call ${at + 1}`),
    call.kind !== "chat" && badge("plain", call.kind),
    call.loose ? badge("warning", "loose match") : call.recorded && badge("plain", "recorded"),
    make(
      "span.dim",
      joined(
        isPresent(call.continues) && `continues call ${call.continues + 1}`,
        call.fixture,
        call.model,
        call.tokens && counted(call.tokens, "token"),
        seconds(call.seconds),
      ),
    ),
  ];
  const error = call.error && make("pre.text.failure", call.error);
  const drawExchange = () => make("div", call.messages?.map(drawMessage), error);
  if (call.kind === "chat") return make("div.call", make("div.line", heading), drawExchange());
  // A judge's verdict stands with its check, and embeddings are seldom what a reader is after.
  return foldable("details.call", make("span.line", heading), drawExchange);
}

function drawCheck(check) {
  const facts = joined(
    check.subtest,
    isPresent(check.call) && `on call ${check.call + 1}`,
    check.score > 0 && check.score < 1 && `score ${number(check.score)}`,
    check.decidedBy && `decided by ${check.decidedBy === "judge" ? "the judge" : check.decidedBy}`,
  );
  return make(
    "div.check",
    make(
      "div.line",
      check.passed ? badge("good", "passed") : badge("bad", "failed"),
      make("b", check.name),
      make("span.dim", facts),
    ),
    check.message && make(check.passed ? "div.text" : "div.text.failure", check.message),
    check.expected && drawWanted("expected", check.expected),
    check.forbidden && drawWanted("forbidden", check.forbidden),
    check.including && drawWanted("including", check.including),
    check.excluding && drawWanted("excluding", check.excluding),
    check.answer && drawMessage(check.answer),
    check.turns?.map(drawMessage),
    check.context?.map((text) => drawMessage({ role: "context", text })),
  );
}

function drawWanted(label, texts) {
  const role = make("span.role", label);
  if (texts.every((text) => text.length <= LONGEST_CHIP)) {
    return make("div.line", role, texts.map((text) => make("span.chip", text)));
  }
  return make("div.message", role, texts.map(drawText));
}

function drawCommand(command) {
  const text = make("pre.text.replay", command);
  const button = make("button", "Copy");
  button.ariaLive = "polite";
  button.onclick = async () => {
    button.textContent = (await copy(command, text)) ? "Copied" : "Press Ctrl+C";
  };
  button.onblur = () => (button.textContent = "Copy");
  return make("div.command", text, button);
}

async function copy(command, element) {
  try {
    await navigator.clipboard.writeText(command);
    return true;
  } catch {
    // A page that a CI server serves over plain HTTP has no clipboard object.
    getSelection().selectAllChildren(element);
    return document.execCommand("copy");
  }
}
