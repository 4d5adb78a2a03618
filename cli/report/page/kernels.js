// Every kernel of the libraries, with the tasks that reach it.

const TASKS_NAMED = 3;

function kernelRow(kernel) {
  const byUrgency = ranked(kernel.tasks, (task) => task.verdict !== kernel.verdict);
  const tasks = [...groupBy(byUrgency, (task) => task.name).values()];
  const link = ([task, ...others]) => [
    html("a", { href: linkTo({ result: task.id }), title: task.title }, task.name),
    others.length > 0 && soft(` (${others.length + 1} results)`),
  ];
  const links = tasks.slice(0, TASKS_NAMED).map((own) => html("span", link(own)));
  const more = tasks.length - TASKS_NAMED;
  return html(
    "tr",
    html("td.tight", badge(kernel.verdict)),
    html("td.wide", html("div.mono.name", kernel.name), html("div.mono.soft", placeOf(kernel))),
    html("td.tight.soft", distinct([kernel.library, languageName(kernel.language)]).join(" · ")),
    html(
      "td.wide",
      joined(links, ", "),
      more > 0 && soft(` and ${grouped(more)} more`),
      UNDECIDED.includes(kernel.verdict) && html("div.soft", byUrgency[0]?.cause),
    ),
  );
}

function notCounted() {
  const lines = coverage.flatMap(({ library, left_out, unreadable }) => [
    ...list(unreadable).map((file) => `${library}: ${placeOf(file)} cannot be read to its end: ${file.reason}`),
    ...list(left_out).map(({ path, kernels }) => `${library}: ${path}, with ${countOf(kernels, "kernel")}`),
  ]);
  return lines.length > 0 && disclosure("small", "What the count leaves out", () => bullets(lines));
}

function kernelsSection() {
  const ordered = ranked(kernels, (kernel) => URGENCY.indexOf(kernel.verdict));
  return new Section({
    id: "kernels",
    title: "Kernels",
    about: "all that the libraries define, whether or not a task reaches them",
    select: (matches) => ordered.filter(matches),
    footnote: notCounted(),
    pageSize: 25,
    draw: kernelRow,
    frame: asTable("Verdict", "Kernel", "Library", "Tasks"),
  });
}
