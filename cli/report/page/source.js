// The lines of source around a finding, with a remark under each line that takes part in it.

const TOKENS = new RegExp(
  [
    /((?:\/\/|# ).*)/,
    /("[^"]*"|\b\d[\w.]*)/,
    /\b(if|else|elif|for|while|in|return|def|and|or|not|const|constexpr|auto|void|int|unsigned|float|__\w+__)\b/,
  ]
    .map((part) => part.source)
    .join("|"),
);

function highlighted(line, file) {
  // In Python `//` divides.
  const pattern = file.endsWith(".py") ? new RegExp(TOKENS.source.replace("\\/\\/|", "")) : TOKENS;
  const classes = [null, "comment", "literal", "keyword"];
  return line.split(pattern).map((text, i) => text && (i % 4 ? html(`span.${classes[i % 4]}`, text) : text));
}

const actionTone = (action) => (/^reads|copy from/.test(action ?? "") ? "read" : "write");

// The origin, the accesses, and the finding's own line if it is none of theirs.
function remarksOf(finding) {
  const accesses = list(finding.witness.accesses);
  const origins = list(finding.places).length - accesses.length;
  const remarks = list(finding.places).map((place, i) => ({
    ...place,
    word: i < origins ? "origin" : actionTone(accesses[i - origins].action),
  }));
  const { file, source, line, kind } = finding;
  if (!remarks.some((other) => other.file === file && other.line === line)) {
    remarks.push({ file, source, line, what: kind, word: "write" });
  }
  return remarks;
}

function fileExcerpt(excerpts, remarks) {
  const { file } = excerpts[0];
  const lines = new Map(excerpts.flatMap((part) => list(part.lines).map((text, i) => [part.first_line + i, text])));
  const indent = Math.min(...[...lines.values()].map((text) => text.search(/\S/)).filter((at) => at >= 0));
  const draw = (number, i, numbers) => {
    const own = remarks.filter((remark) => remark.file === file && remark.line === number);
    own.forEach((remark) => (remark.shown = true));
    return [
      i > 0 && numbers[i - 1] !== number - 1 && html("div.line", html("span", "⋮")),
      html(
        own.length > 0 ? `div.line.marked.${tone(own.at(-1).word)}` : "div.line",
        html("span", String(number)),
        html("span", highlighted(lines.get(number).slice(indent), file)),
        own.map((remark) => html(`span.remark.${tone(remark.word)}`, remark.what)),
      ),
    ];
  };
  const numbers = [...lines.keys()].sort((a, b) => a - b);
  return html("div.source", html("header.mono", fileOf(excerpts[0])), html("div.lines", numbers.map(draw)));
}

// A place whose source could not be read is named all the same.
function sourceView(finding) {
  const remarks = remarksOf(finding);
  const byFile = groupBy(
    list(finding.excerpts).filter((part) => list(part.lines).length > 0),
    (part) => part.file,
  );
  const files = [...byFile.values()].map((excerpts) => fileExcerpt(excerpts, remarks));
  const bare = (remark) => html(`p.note.${tone(remark.word)}`, code(placeOf(remark)), " ", remark.what);
  return html("div.stack", files, remarks.filter((remark) => !remark.shown).map(bare));
}
