// The results with neither a proof nor a finding, by cause, the most common first.

function causeRow(members) {
  const [{ verdict, cause }] = members;
  const member = (result) =>
    html("div", taskLink(result), " ", result.fails && failsBadge(), html("p.prose.mono", result.reason));
  const body = () =>
    new PagedList({ pageSize: 10, draw: member, frame: (all) => html("div.members", all) }).show(members);
  const names = distinct(members.map((result) => result.name));
  const examples = names.slice(0, 3).join(", ") + (names.length > 3 ? ", …" : "");
  return disclosure(
    "cause",
    [html("b", grouped(members.length)), badge(verdict), html("span", cause, html("div.soft", examples))],
    body,
  );
}

function undecidedSection() {
  const undecided = results.filter((result) => result.cause != null);
  const byCause = (matches) => groupBy(undecided.filter(matches), (result) => `${result.verdict} ${result.cause}`);
  return new Section({
    id: "undecided",
    title: "Undecided",
    about: "by cause; these say nothing of whether a kernel is right",
    select: (matches) => ranked([...byCause(matches).values()], (members) => -members.length),
    count: (causes) => causes.flat().length,
    pageSize: 15,
    draw: causeRow,
    frame: asRows,
  });
}
