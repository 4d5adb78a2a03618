// What differs from the baseline, and the waivers.

function changeRow(change) {
  const verdict = (name, absent) => (name ? badge(name) : soft(absent));
  const finding = change.result?.findings[0];
  return html(
    "tr",
    html("td.tight", badge(change.change), " ", change.fails && failsBadge()),
    html("td.wide", change.result ? taskLink(change.result) : change.title),
    html("td.tight", verdict(change.was, "absent"), soft(" → "), verdict(change.now, "gone")),
    html(
      "td.wide",
      change.why,
      finding && html("div", html("a", { href: findingAddress(finding) }, "See the finding")),
    ),
  );
}

function changesSection() {
  const { source, started } = report.baseline ?? {};
  const ordered = ranked(
    changes,
    (change) => !change.fails,
    (change) => CHANGES.indexOf(change.change),
  );
  const tally = [...groupBy(ordered, (change) => change.change)].map(([name, all]) => `${grouped(all.length)} ${name}`);
  return new Section({
    id: "changes",
    title: "Since the baseline",
    label: "Changes",
    about: distinct([tally.join(", "), started ? `against the run of ${shownTime(started)}` : source]).join(" · "),
    empty: report.baseline && "Nothing has changed.",
    select: (matches) => ordered.filter(matches),
    pageSize: 10,
    draw: changeRow,
    frame: asTable("Change", "Task", "Verdict", "Why"),
  });
}

const waiverNote = (waiver) =>
  waiver && html("p.note.prose.is-plain", html("b", "Waived: "), waiver.reason, " ", soft(code(placeOf(waiver))));

function waiversSection() {
  const waivers = ranked(list(report.waivers), (waiver) => !waiver.stale);
  for (const waiver of waivers) {
    waiver.facets = { kind: [waiver.kind] };
    waiver.words = () => [waiver.subject, waiver.reason, placeOf(waiver), waiver.stale ? "stale" : ""];
  }
  const stale = waivers.filter((waiver) => waiver.stale).length;
  const draw = (waiver) =>
    html(
      "tr",
      html(
        "td.tight",
        waiver.stale
          ? badge("stale", "unknown")
          : soft(waiver.matched > 0 ? `matched ${grouped(waiver.matched)}` : "not tested"),
      ),
      html("td.wide", code(waiver.subject)),
      html("td.wide.prose", waiver.reason),
      html("td.wide", code(placeOf(waiver))),
    );
  return new Section({
    id: "waivers",
    title: "Waivers",
    about: stale > 0 && `${countOf(stale, "stale waiver")} matched nothing, and can be removed`,
    select: (matches) => waivers.filter(matches),
    pageSize: 10,
    draw,
    frame: asTable("State", "Waives", "Reason", "Written at"),
  });
}
