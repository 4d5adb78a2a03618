// Long lists, and the sections that hold them. Only one page of a list is in the DOM, whatever the size of the run.

class PagedList {
  // `draw(item, index)` makes an item's element, and `frame(elements)` the element that holds them.
  constructor({ pageSize, draw, frame }) {
    Object.assign(this, { pageSize, draw, frame, element: html("div") });
  }

  show(items, start = 0, size = this.pageSize) {
    Object.assign(this, { items, start });
    this.drawn = items.slice(start, start + size).map((item, i) => this.draw(item, start + i));
    const body = items.length === 0 ? html("p.card.empty", "Nothing here matches.") : this.frame(this.drawn);
    return fill(this.element, body, items.length > size && this.pager());
  }

  // Turns to the first item that passes the test, and returns its element.
  turnTo(test) {
    const index = this.items.findIndex(test);
    if (index < 0) return null;
    this.show(this.items, index - (index % this.pageSize));
    return this.drawn[index % this.pageSize];
  }

  pager() {
    const { items, start, pageSize } = this;
    const button = (label, to) => {
      const onclick = () => {
        this.show(items, to);
        const buttons = [...this.element.lastChild.querySelectorAll("button:enabled")];
        (buttons.find((other) => other.textContent === label) ?? buttons[0]).focus({ preventScroll: true });
        if (this.element.getBoundingClientRect().top < 0) this.element.scrollIntoView();
      };
      return html("button", { type: "button", onclick, disabled: to < 0 || to >= items.length ? "" : null }, label);
    };
    const range = `${grouped(start + 1)}–${grouped(start + this.drawn.length)} of ${grouped(items.length)}`;
    return html("div.pager.row", soft(range), button("Previous", start - pageSize), button("Next", start + pageSize));
  }
}

const asRows = (elements) => html("div.card.rows", elements);

function asTable(...headings) {
  const head = () =>
    html(
      "thead",
      html(
        "tr",
        headings.map((heading) => html("th", heading)),
      ),
    );
  return (rows) => html("div.card.scroll", html("table.list", head(), html("tbody", rows)));
}

// `select(matches)` gives the items that pass the filters, and `count(items)` the number for the heading.
class Section extends PagedList {
  constructor({
    id,
    title,
    label = title,
    about,
    select,
    count = (items) => items.length,
    empty,
    footnote,
    ...options
  }) {
    super(options);
    const total = count(select(() => true));
    Object.assign(this, { id, select, count, total, counts: [soft(), soft()], wanted: total > 0 || Boolean(empty) });
    this.link = html("a", { href: `#${id}`, onclick: (event) => this.jump(event) }, label, this.counts[0]);
    this.heading = html("h2", { tabindex: -1 }, title, " ", this.counts[1]);
    const body = total > 0 ? this.element : html("p.card.empty", empty);
    this.section = html("section", { id }, html("header.row", this.heading, soft(about)), body, footnote);
  }

  filter(matches) {
    this.show(this.select(matches));
    const count = this.count(this.items);
    this.counts[0].textContent = grouped(count);
    this.counts[1].textContent = grouped(count) + (count === this.total ? "" : ` of ${grouped(this.total)}`);
    this.section.hidden = count === 0 && this.total > 0 && this.id !== "results";
    this.link.hidden = this.section.hidden;
  }

  // Unlike following the link, this keeps the filters.
  jump(event) {
    event?.preventDefault();
    this.section.scrollIntoView();
    this.heading.focus({ preventScroll: true });
  }
}

const resultLink = (result, text = result.name) => html("a.name", { href: linkTo({ result: result.id }) }, text);
const taskLink = (result) => [resultLink(result), " ", soft(sizesOf(result.sizes))];
const failsBadge = () => html("span.badge.solid.is-fails", "fails");
