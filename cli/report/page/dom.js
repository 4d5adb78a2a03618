// Building elements. Strings become text nodes, and no markup is ever parsed, so the document's text stays text.

// `name` is a tag with its classes, as in "span.badge.solid". The first of `rest` may be attributes, where a key
// such as `onclick` adds a listener. Children may be nested in arrays; null, false and "" are left out.
function build(create, name, rest) {
  const [tag, ...classes] = name.split(".");
  const element = create(tag);
  element.classList.add(...classes.filter(Boolean));
  if (rest[0]?.constructor === Object) {
    for (const [key, value] of Object.entries(rest.shift())) {
      if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
      else if (value != null) element.setAttribute(key, value);
    }
  }
  return fill(element, rest);
}

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false && child !== "") element.append(child);
  }
  return element;
}

const html = (name, ...rest) => build((tag) => document.createElement(tag), name, rest);
const svg = (name, ...rest) => build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), name, rest);
const byId = (id) => document.getElementById(id);

// The class of theme.css for a verdict, a change or an action.
const tone = (word) => `is-${/^[a-z]+$/.test(word ?? "") ? word : "plain"}`;
const badge = (text, word = text) => html(`span.badge.${tone(word)}`, text);
const soft = (...children) => html("span.soft", children);
const code = (text) => html("code", String(text));
const joined = (items, separator) => items.flatMap((item, i) => (i === 0 ? [item] : [separator, item]));
const bullets = (texts) =>
  texts.length > 0 &&
  html(
    "ul",
    texts.map((text) => html("li.prose", text)),
  );

const numberFormat = new Intl.NumberFormat("en-US");
const grouped = (number) => numberFormat.format(number);
const countOf = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

function duration(seconds) {
  if (seconds < 59.95) return `${seconds.toFixed(1)} s`;
  const [whole, minutes] = [Math.round(seconds), Math.round(seconds / 60)];
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

// A list of [label, content] pairs, less those with no content.
function facts(...pairs) {
  const present = pairs.filter(([, content]) => content && content.length !== 0);
  return html(
    "dl.facts",
    present.map(([label, content]) => [html("dt", label), html("dd", content)]),
  );
}

// A <details> whose body is made when it is first opened. `expand()` does that at once.
function disclosure(name, summary, makeBody) {
  const details = html(`details.${name}`, html("summary", summary));
  details.expand = () => {
    if (details.children.length === 1) details.append(html("div.body.stack", makeBody()));
    details.open = true;
    return details;
  };
  details.addEventListener("toggle", () => details.open && details.expand());
  return details;
}

function copyButton(label, text) {
  const copy = async ({ target }) => {
    try {
      await navigator.clipboard.writeText(text);
      target.textContent = "Copied";
    } catch {
      prompt("The browser keeps the clipboard from this page. Copy the text here:", text);
    }
    setTimeout(() => (target.textContent = label), 1500);
  };
  return html("button", { type: "button", onclick: copy }, label);
}

function downloadButton(name, text) {
  const download = () => {
    const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
    html("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  return html("button", { type: "button", onclick: download }, "Download");
}
