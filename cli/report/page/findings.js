// A card for each finding. One fault at several sizes of a task has one id, and so one card.

const FINDINGS_OPEN_AT_FIRST = 5;
const INPUT_VALUES_SHOWN = 8;
const SMALLEST_METHODS = new Map([
  ["exhaustive", "every smaller size was tried"],
  ["z3", "Z3 finds no fault in the integers at a smaller size"],
  ["bisection", "found by bisection, so a smaller size may fail too"],
]);

const shownValue = (value) =>
  String(typeof value === "number" && !Number.isInteger(value) ? Number(value.toPrecision(7)) : value);

function inputView({ buffer, fill, values }) {
  const exceptions = list(values);
  const listed = (pairs, show) => pairs.map(([element, value]) => `[${element}] = ${show(value)}`);
  const whole = () => html("pre", listed(exceptions, String).join("\n"));
  return html(
    "div",
    [html("b", code(buffer)), " is all ", code(shownValue(fill))],
    exceptions.length > 0 && [", but ", code(listed(exceptions.slice(0, INPUT_VALUES_SHOWN), shownValue).join(", "))],
    exceptions.length > INPUT_VALUES_SHOWN && disclosure("small", `All ${grouped(exceptions.length)} values`, whole),
  );
}

function accessView(access) {
  const tuple = (noun, axes) => axes && `${noun} (${list(axes).join(", ")})`;
  const who = access.thread
    ? [tuple("block", access.program), tuple("thread", access.thread)]
    : [tuple("program", access.program), access.lane == null ? null : `lane ${access.lane}`];
  return html(
    "div",
    distinct(who).join(", "),
    " ",
    html("b", access.action),
    access.step > 0 && soft(` in step ${access.step}`),
  );
}

function witnessView({ witness, result }) {
  const value = (number, formula) =>
    number != null && [html("b", code(number)), formula && [soft(" = "), code(formula)]];
  const { smallest } = result;
  return facts(
    [
      "Task",
      [
        resultLink(result),
        " ",
        soft(distinct([result.library?.name, languageName(result.language), result.device]).join(" · ")),
      ],
    ],
    ["Kernels", launchViews(result)],
    ["Fails at", sizesOf(witness.sizes) && code(sizesOf(witness.sizes))],
    ["Smallest size", smallest && [code(sizesOf(smallest.sizes)), " ", soft(SMALLEST_METHODS.get(smallest.method))]],
    ["Autotune config", witness.config && code(witness.config)],
    ["Accesses", list(witness.accesses).map(accessView)],
    ["Kernel gives", value(witness.got, witness.got_formula)],
    ["Reference gives", value(witness.want, witness.want_formula)],
    [
      "Inputs",
      witness.inputs && (list(witness.inputs).length > 0 ? witness.inputs.map(inputView) : soft("any values")),
    ],
    ["Assumes", bullets(list(result.assumptions))],
  );
}

function reproducerView({ reproducer, result, kind }) {
  const name = `${result.name}-${kind}.py`.replace(/[^\w.-]/g, "_");
  const actions = () => html("div.row.actions", copyButton("Copy", reproducer), downloadButton(name, reproducer));
  return (
    reproducer &&
    disclosure("small.reproducer", "Reproducer", () => [actions(), html("pre", { tabindex: 0 }, reproducer)])
  );
}

function waiverHint({ id, waiver }) {
  const entry = `waivers:\n  - finding: ${JSON.stringify(id)}\n    reason: why this is accepted`;
  const body = () => [
    soft("Add this to the suite:"),
    html("pre", entry),
    html("div.actions", copyButton("Copy", entry)),
  ];
  return !waiver && report.run && disclosure("small", "Waive it", body);
}

function findingBody(finding, others) {
  const kind = Object.hasOwn(report.kinds, finding.kind) ? report.kinds[finding.kind] : null;
  const otherLinks = () =>
    others.map((other) => html("div", html("a", { href: findingAddress(other) }, other.result.title)));
  return [
    waiverNote(finding.waiver),
    html("div.evidence", sourceView(finding), pictureOf(finding)),
    witnessView(finding),
    facts(
      ["What to do", kind && [kind.meaning, " ", kind.advice]],
      ["Finding", html("a.mono", { href: linkTo({ finding: finding.id }) }, finding.id)],
    ),
    html(
      "div",
      others.length > 0 && disclosure("small.others", `Also in ${countOf(others.length, "other result")}`, otherLinks),
      reproducerView(finding),
      waiverHint(finding),
    ),
  ];
}

function findingCard([finding, ...others]) {
  const { result, waiver } = finding;
  const summary = [
    html(
      "div.row",
      badge(finding.kind, waiver ? "plain" : "refuted"),
      html("span.name", result.name),
      soft(sizesOf(result.sizes), others.length > 0 && ` and ${grouped(others.length)} more`),
      finding.new && html("span.badge.solid.is-new", "new"),
      waiver ? badge("waived", "plain") : finding.new === false && badge("known", "plain"),
      html("code.place.soft", placeOf(finding)),
    ),
    html("p.prose", finding.message),
  ];
  return disclosure(`card.finding.${tone(waiver ? "plain" : "refuted")}`, summary, () => findingBody(finding, others));
}

function findingsSection() {
  const keyOf = (finding) => `${finding.id} ${Boolean(finding.waiver)}`;
  // A card shows the witness of the result that the address names, if it names one.
  const select = (matches) => {
    const named = currentAddress().get("result");
    const groups = groupBy(
      allFindings.filter(({ result }) => matches(result)),
      keyOf,
    );
    return [...groups.values()].map((group) => ranked(group, ({ result }) => result.id !== named));
  };
  const startsOpen = ({ result, waiver }, i) => i === 0 || (i < FINDINGS_OPEN_AT_FIRST && result.fails && !waiver);
  return new Section({
    id: "findings",
    title: "Findings",
    about: allFindings.length > 0 && "each is a counterexample that was replayed on the Lean semantics",
    select,
    pageSize: 20,
    draw: (group, i) => (startsOpen(group[0], i) ? findingCard(group).expand() : findingCard(group)),
    frame: (cards) => html("div.stack", cards),
  });
}
