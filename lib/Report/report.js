// The report's page. Every share on it is a part of the account's total.
"use strict";

const sum = (account) => d3.sum(Object.values(account));
const total = sum(data.account);
const colourOf = (cause) => cause.split(" ")[0];
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
const timeline = makeTimeline();

function bar(account, causes) {
  return h("div.bar", causes.map((cause) => h("div", {
    title: `${cause}: ${percent(account[cause] / total)}`,
    style: `width: ${(100 * account[cause]) / total}%; background: var(--${colourOf(cause)})`,
  })));
}

// Excerpts that touch become one listing.
function listings(excerpts) {
  const merged = [];
  const inOrder = excerpts.slice().sort((one, other) => one.line - other.line);
  for (const { location, line, first, lines, label } of inOrder) {
    const file = location.slice(0, location.lastIndexOf(":"));
    let listing = merged.find((each) => each.file === file && each.lines.has(first - 1));
    if (!listing) merged.push((listing = { file, lines: new Map(), labels: new Map() }));
    lines.forEach((text, index) => listing.lines.set(first + index, text));
    if (label) listing.labels.set(line, [...(listing.labels.get(line) || []), label.toLowerCase()]);
  }
  return merged.map(({ file, lines, labels }) => {
    const indent = d3.min([...lines.values()].filter(Boolean), (text) => text.search(/\S/));
    const marks = [...labels].map(([line, names]) => `line ${line}: ${names.join(", ")}`);
    return h("figure",
      h("figcaption.quiet", { title: file }, [shortName(file), ...marks].join(" · ")),
      lines.size !== 0 && h("pre", { tabindex: 0 }, [...lines].map(([line, text]) =>
        h(labels.has(line) ? "div.marked" : "div",
          { "data-line": line, "data-label": `← ${(labels.get(line) || []).join(", ")}` },
          text.slice(indent)))));
  });
}

function showInTimeline(place) {
  return timeline.has(place) && h("button", { onclick: () => timeline.stress(place) }, "Show in the timeline");
}

function finding(each) {
  return h("article.card.finding",
    h("header", h("b", percent(each.share), h("small", "lost")), h("h3", each.text)),
    listings(each.marks),
    h("div.advice", facts([["Change", each.change], ["Gain", each.outlook]])),
    facts([["Other loops of its nest", each.nest.length && h("ul", each.nest.map((text) => h("li", text)))]]),
    showInTimeline(each.place));
}

function countsOf({ committed, squashed, on_slaves, in_place, conflicts, given_back, guesses }) {
  const list = (items, format) => items.length && h("ul", items.map((item) => h("li", format(...item))));
  const at = (location) => (location === "unknown" ? "" : ` at ${shortName(location)}`);
  return [
    ["Tasks", committed + squashed && `${count(committed, "task")} committed, ${squashed} squashed`],
    ["On slaves", on_slaves && count(on_slaves, "iteration")],
    ["In place", in_place && count(in_place, "iteration")],
    ["Conflicts", list(conflicts, (name, written, read, number) =>
      `'${name}', written${at(written)} and read${at(read)}: ${count(number, "time")}`)],
    ["Given back", list(given_back, (reason, number) => `${reason}: ${count(number, "time")}`)],
    ["Predictors", list(guesses, (name, right, all) => `${name}: ${right} of ${all} right`)],
  ];
}

function placeRow(place, causes) {
  const parts = data.causes.filter(([cause]) => place.account[cause] >= 0.005 * total);
  return h("details.place",
    h("summary",
      h("b", percent(d3.sum(causes, (cause) => place.account[cause]) / total),
        causes.length > 1 && h("span.tag", `${percent((sum(place.account) - place.account["useful work"]) / total)} lost`)),
      place.source ? [`${shortName(place.location)} `, h("code", place.source)] : capitalize(place.name),
      bar(place.account, causes)),
    facts([
      ["Function", place.function],
      ["Plan", place.plan],
      ["Elapsed", `${duration(place.seconds_alone)} on one core, ${duration(place.seconds_parallel)} on several`],
      ["Account", parts.map(([cause]) => `${cause} ${percent(place.account[cause] / total)}`).join(", ")],
      ...(place.counts ? countsOf(place.counts) : []),
    ]),
    place.excerpt && listings([place.excerpt]),
    showInTimeline(data.places.indexOf(place)));
}

const places = h("div", { id: "places" });
const placesTitle = h("p.quiet", { "aria-live": "polite" });
const causeButtons = data.causes.map(([cause, meaning]) =>
  h("button", { "data-cause": cause, onclick: (event) => chooseCause(event.currentTarget.ariaPressed === "true" ? null : cause) },
    h("span", swatch(colourOf(cause)), capitalize(cause)),
    h("b", percent(data.account[cause] / total)),
    h("span.quiet", meaning)));

function chooseCause(chosen) {
  const causes = chosen ? [chosen] : data.causes.map(([cause]) => cause);
  const timeOf = (place) => d3.sum(causes, (cause) => place.account[cause]);
  const shown = data.places.filter((place) => timeOf(place) >= 0.001 * total);
  for (const button of causeButtons) button.ariaPressed = button.dataset.cause === chosen;
  placesTitle.textContent = !chosen ? "By place. Choose a cause above to see only its part."
    : shown.length ? `By place: only ${chosen}.` : `No time to speak of went to ${chosen}.`;
  places.replaceChildren(...shown.sort((one, other) => timeOf(other) - timeOf(one)).map((place) => placeRow(place, causes)));
}

function plans() {
  const MOST = 200;
  const rows = h("div", { id: "plans" });
  function filter(word) {
    const found = data.outline.filter((block) => block.join(" ").toLowerCase().includes(word.toLowerCase()));
    rows.replaceChildren(
      ...found.slice(0, MOST).map(([location, name, source, plan]) =>
        h("div.block-row", `${shortName(location)} in ${name} `, h("code", source), h("div.quiet", plan))),
      h("p.quiet", `${Math.min(found.length, MOST)} of ${count(data.outline.length, "block")}`));
  }
  filter("");
  const label = "Filter by file, function or plan";
  return h("details.card",
    h("summary", "The compiler's plan for each block"),
    h("div.controls", h("input", { type: "search", placeholder: label, "aria-label": label, oninput: (event) => filter(event.target.value) })),
    rows);
}

chooseCause(null);
document.body.append(h("main",
  h("h1", data.program),
  h("p.quiet", h("code", data.command.join(" "))),
  h("p.lead", data.headline),
  data.caveats.map((text) => h("p.note", text)),
  h("h2", "What limits it"),
  h("p.quiet", data.findings.length ? "Each with the share of all cores' time that it costs."
    : "No single loss costs 2% of the cores' time."),
  data.findings.map(finding),
  h("h2", "Where the time went"),
  h("div.card",
    h("p.quiet", `${count(data.cores, "core")} for ${duration(data.seconds)}`),
    bar(data.account, data.causes.map(([cause]) => cause)),
    h("div.causes", causeButtons),
    placesTitle, places),
  h("h2", "Timeline"),
  timeline.element,
  plans()));
