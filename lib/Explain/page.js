// What the scripts of all pages share.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

// Makes an element from "tag.class.class". Strings become text and never markup, so the user's source
// is safe in it. A plain object gives attributes, and listeners for names that begin with "on".
function h(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const part of parts.flat(2)) {
    if (part instanceof Node || typeof part === "string") element.append(part);
    else if (part && typeof part === "object")
      for (const [name, value] of Object.entries(part))
        if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
        else element.setAttribute(name, value);
  }
  return element;
}

const shortName = (location) => location.slice(location.lastIndexOf("/") + 1);
const capitalize = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const swatch = (name) => h("i.swatch", { style: `background: var(--${name})` });

// From pairs of a term and its description. Those without a description are left out.
function facts(pairs) {
  const given = pairs.filter(([, value]) => value && value.length !== 0);
  return h("dl.facts", given.map(([term, value]) => [h("dt", term), h("dd", value)]));
}
