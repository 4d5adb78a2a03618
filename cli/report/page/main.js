// Puts the page together, and follows its address, the keyboard and the printer.

const sections = new Map(
  [changesSection(), findingsSection(), waiversSection(), undecidedSection(), resultsSection(), kernelsSection()]
    .filter((section) => section.wanted)
    .map((section) => [section.id, section]),
);

function showFiltered() {
  const matches = currentMatcher();
  showFilters(matches);
  for (const section of sections.values()) section.filter(matches);
}

// The address holds filters, and perhaps `result=ID`, `finding=ID` or `at=SECTION`. A bare word may be any of the three.
function followAddress() {
  const address = currentAddress();
  const bare = location.hash.includes("=") ? null : [...address.keys()][0];
  const [finding, result, at] = ["finding", "result", "at"].map((key) => address.get(key) ?? bare);
  choose(address);
  showFiltered();
  byId("missing")?.remove();
  const cardOf = (test) => sections.get("findings")?.turnTo(([first]) => first.id === finding && test(first));
  const target =
    cardOf((first) => first.result.id === result) ??
    cardOf(() => true) ??
    sections.get("results").turnTo(({ id }) => id === result);
  if (target) {
    target.expand().classList.add("linked");
    target.scrollIntoView();
    target.firstChild.focus({ preventScroll: true });
  } else if (sections.has(at)) {
    sections.get(at).jump();
  } else if (address.has("finding") || address.has("result")) {
    const what = address.has("finding") ? "finding" : "result";
    byId("overview").prepend(
      html(
        "p.note.is-unknown",
        { id: "missing", role: "alert" },
        `This run has no ${what} `,
        code(address.get(what)),
        ".",
      ),
    );
    scrollTo(0, 0);
  }
}

// The browser says nothing when a link leads to the address that it already shows.
function followRepeatedLink(event) {
  if (!event.defaultPrevented && event.target.closest("a")?.hash === location.hash) followAddress();
}

function followKey(event) {
  const search = byId("search");
  if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    search.focus();
    search.select();
  } else if (event.key === "Enter" && event.target === search) {
    [...sections.values()].find((section) => section.items.length > 0)?.jump();
  }
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

function preparePrint() {
  for (const section of sections.values()) section.show(section.items, 0, Infinity);
  for (const details of document.querySelectorAll(".finding, .cause")) details.expand();
}

byId("no-script").remove();
buildOverview();
buildFilters();
fill(
  byId("nav"),
  [...sections.values()].map(({ link }) => link),
);
fill(
  byId("sections"),
  [...sections.values()].map(({ section }) => section),
);
followAddress();
byId("theme").addEventListener("click", switchTheme);
addEventListener("hashchange", followAddress);
addEventListener("click", followRepeatedLink);
addEventListener("keydown", followKey);
addEventListener("beforeprint", preparePrint);
addEventListener("afterprint", showFiltered);
