// The block graph as a page: blocks nest as in the source, a call unfolds into its callee, and arcs
// in the margin are the dependences between the blocks of one level.
"use strict";

const MEANINGS = {
  RAW: "reads what was written",
  WAR: "writes what was read",
  WAW: "writes it again",
};

const TREATMENTS = {
  stepped: "each task works out its own start",
  scratch: "each iteration writes it before reading it",
  stamped: "no earlier mark may be one that a task looked for",
  folded: "each task keeps its own part, and the parts are combined",
  "computed ahead": "a cheap slice of the loop predicts it",
  "replayed in order": "its updates run in order, on values that tasks logged",
  speculated: "tasks guess it, and run again if they were wrong",
};

const blocks = data.blocks.map((block) => ({ ...block, children: [], edges: [] }));
for (const block of blocks) if (block.parent !== null) blocks[block.parent].children.push(block.id);
for (const edge of data.edges)
  if (edge.kind !== "control") for (const end of new Set([edge.from, edge.to])) blocks[end].edges.push(edge);

const narrow = matchMedia("(max-width: 45em)");
const detail = h("aside.card.detail", { "aria-live": "polite" });
const tree = h("div.card", { id: "tree" });
const panes = h("div.panes", tree, detail);
const arcs = new ResizeObserver((changes) => changes.forEach((change) => drawArcs(change.target)));
let selected = null;

function drawArcs(level) {
  const picture = level.firstChild, width = picture.clientWidth;
  const nodes = new Map([...level.children].slice(1).map((node) => [node.block.id, node]));
  const middle = (id) => nodes.get(id).offsetTop + nodes.get(id).firstChild.offsetHeight / 2;
  const edges = [...nodes.keys()].flatMap((id) => blocks[id].edges.filter((edge) => edge.from === id && edge.to !== id));
  picture.replaceChildren(...edges.map((edge) => {
    const from = middle(edge.from) + 3, to = middle(edge.to) - 3;
    const bulge = width - Math.min(1.3 * width, 0.5 * width + (to - from) / 12);
    const isSelected = [edge.from, edge.to].some((id) => nodes.get(id) === selected);
    const path = document.createElementNS(picture.namespaceURI, "path");
    path.setAttribute("d", `M${width},${from} C${bulge},${from} ${bulge},${to} ${width},${to} m-4,-4 l4,4 l-5,2`);
    path.style.cssText = `stroke: var(--${edge.kind}); stroke-width: ${isSelected ? 2 : 1}; opacity: ${isSelected ? 1 : 0.45}`;
    return path;
  }));
}

function level(ids) {
  const element = h("div.level", document.createElementNS("http://www.w3.org/2000/svg", "svg"), ids.map((id) => blockNode(blocks[id])));
  arcs.observe(element);
  return element;
}

// Its contents are made when it first unfolds, since a recursion has no end.
function foldable(name, button, contents) {
  const toggle = h("button.toggle", { "aria-label": `Unfold ${name}`, onclick: () => node.unfold(toggle.ariaExpanded !== "true") });
  const node = h("div.node", h("div.row", contents ? toggle : h("span.toggle"), button));
  node.unfold = (open) => {
    if (open && contents && !node.inside) node.append((node.inside = contents()));
    if (node.inside) node.inside.hidden = !open;
    toggle.ariaExpanded = open;
    toggle.textContent = open ? "▾" : "▸";
  };
  node.unfold(false);
  node.button = button;
  button.addEventListener("keydown", (event) => {
    const visible = () => [...tree.querySelectorAll(".block")].filter((each) => each.offsetParent);
    const move = (by) => visible()[visible().indexOf(button) + by]?.focus();
    const action = {
      ArrowRight: () => node.unfold(true), ArrowLeft: () => node.unfold(false),
      ArrowDown: () => move(1), ArrowUp: () => move(-1),
    }[event.key];
    if (!action || event.altKey) return;
    event.preventDefault();
    action();
  });
  return node;
}

const lineOf = (block) => block.location.slice(block.location.lastIndexOf(":") + 1);

function blockNode(block) {
  const callee = data.functions[block.callee];
  const carried = block.edges.filter((edge) => edge.from === edge.to);
  const button = h(`button.block.${block.parallel ? "parallel" : ""}.${block.id === data.hottest ? "hottest" : ""}`,
    { style: `--kind: var(--${block.parallel ? "parallel" : block.kind})`, "aria-pressed": false, onclick: () => select(node) },
    h("span.quiet", `${lineOf(block)} `), h("code", block.written), " ",
    block.id === data.hottest && h("span.tag.hot", "looks hottest"), " ",
    block.parallel && h("span.tag", "parallel"), " ",
    carried.some((edge) => edge.speculated) && h("span.tag", "↻ speculated"));
  const contents = callee
    ? () => h("div", h("div.callee.quiet", `↳ ${callee.name} in ${shortName(callee.file)}`), level(callee.blocks))
    : block.children.length && (() => level(block.children));
  const node = foldable(block.written, button, contents);
  node.block = block;
  return node;
}

function functionNode(each) {
  const own = blocks.slice(each.blocks[0], data.functions[data.functions.indexOf(each) + 1]?.blocks[0]);
  const loops = own.filter((block) => block.kind === "loop");
  const button = h("button.block", { style: "--kind: var(--line)", onclick: () => node.unfold(!node.inside || node.inside.hidden) },
    h("b", each.name), ` in ${shortName(each.file)} `,
    loops.length !== 0 && h("span.tag", `${count(loops.length, "loop")}, ${loops.filter((loop) => loop.parallel).length} parallel`));
  const node = foldable(each.name, button, () => level(each.blocks));
  node.blocks = each.blocks;
  return node;
}

function link(block) {
  return h("button.link", { onclick: () => reveal(block) }, shortName(block.location));
}

function dependence(block, edge) {
  const remedy = edge.remedy.split("; ").map((part) => {
    const meaning = TREATMENTS[part.slice(part.lastIndexOf("' is ") + 5)];
    return h("div.quiet", `${capitalize(part)}${meaning ? `: ${meaning}` : ""}.`);
  });
  const other = blocks[edge.from === block.id ? edge.to : edge.from];
  return h("li",
    h("b", { style: `color: var(--${edge.kind})` }, edge.kind), " ",
    other === block ? "between iterations" : [edge.from === block.id ? "to " : "from ", link(other)],
    ": ", h("code", edge.variables.join(", ")), remedy);
}

function select(node) {
  if (selected) selected.button.ariaPressed = false;
  selected = node;
  node.button.ariaPressed = true;
  const block = node.block;
  const names = (list) => (list.length ? h("code", list.join(", ")) : "nothing outside itself");
  const callers = blocks.filter((each) => data.functions[each.callee]?.name === block.function);
  detail.replaceChildren(
    h("h3", `${capitalize(block.kind === "function" ? "call" : block.kind)} at ${shortName(block.location)}, in ${block.function}`),
    facts([
      ["Plan", block.plan],
      ["Change", block.change],
      ["Reads", names(block.reads)],
      ["Writes", names(block.writes)],
      ["Dependences", block.edges.length && h("ul", block.edges.map((edge) => dependence(block, edge)))],
      ["Called from", callers.flatMap((each) => [link(each), " "])],
    ]));
  placeDetail();
  tree.querySelectorAll(".level").forEach(drawArcs);
}

// A narrow screen has no room beside the tree.
function placeDetail() {
  if (narrow.matches && selected) selected.firstChild.after(detail);
  else panes.append(detail);
}

// Unfolds the function that holds the first block, and then each block. Returns their nodes.
function unfoldAlong(path) {
  let node = roots.find((each) => each.blocks.includes(path[0]));
  return path.map((id) => {
    node.unfold(true);
    const inside = node.inside.matches(".level") ? node.inside : node.inside.lastChild;
    return (node = [...inside.children].find((each) => each.block?.id === id));
  });
}

function show(node) {
  select(node);
  node.button.focus({ preventScroll: true });
  node.button.scrollIntoView({ block: "nearest" });
}

function reveal(block) {
  const path = [block.id];
  while (blocks[path[0]].parent !== null) path.unshift(blocks[path[0]].parent);
  show(unfoldAlong(path).pop());
}

const foldAll = () => tree.querySelectorAll(".node").forEach((node) => node.unfold(false));

function showHotNest() {
  foldAll();
  if (data.hottest === null) return detail.replaceChildren("The program has no loop, branch or call.");
  show(unfoldAlong(data.hot_path)[data.hot_path.indexOf(data.hottest)]);
}

const matches = h("div.matches");
function search(word) {
  const MOST = 12;
  const found = blocks.filter((block) =>
    [block.written, block.function, shortName(block.location), ...block.writes].some((text) => text.includes(word)));
  matches.replaceChildren(...(word === "" ? [] : [
    ...found.slice(0, MOST).map((block) =>
      h("button", { onclick: () => { search(""); reveal(block); } }, `${shortName(block.location)} `, h("code", block.written))),
    h("p.quiet", `${Math.min(found.length, MOST)} of ${count(found.length, "block")}`),
  ]));
}

const roots = data.functions.map(functionNode);
const isHot = (root) => root.blocks.includes(data.hot_path[0]);
tree.append(...roots.filter(isHot), ...roots.filter((root) => !isHot(root)));
const files = [...new Set(data.functions.map((each) => shortName(each.file)))];
const title = `Block graph of ${files.slice(0, 4).join(", ")}${files.length > 4 ? ` and ${files.length - 4} more` : ""}`;
const label = "Find source, a function or a written variable";
document.title = title;
document.body.append(h("main",
  h("h1", title),
  h("div.controls",
    h("button", { onclick: showHotNest }, "Hot nest"),
    h("button", { onclick: foldAll }, "Fold all"),
    h("input", { type: "search", placeholder: label, "aria-label": label, oninput: (event) => search(event.target.value) })),
  matches,
  h("div.legend",
    [["parallel", "can run in parallel"], ["loop", "loop"], ["branch", "branch"], ["function", "call"], ["hot", "looks hottest, from the source alone"]]
      .map(([colour, text]) => h("span", swatch(colour), text))),
  h("div.legend",
    Object.entries(MEANINGS).map(([kind, text]) => h("span", h("b", { style: `color: var(--${kind})` }, `⤷ ${kind}`), ` ${text}`)),
    h("span", "↻ between iterations"), h("span", "↳ the callee")),
  panes));
narrow.addEventListener("change", placeDetail);
showHotNest();
