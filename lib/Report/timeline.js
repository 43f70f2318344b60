// What each process did when. d3 zooms and pans; a canvas draws, since there may be 10,000 spans.
"use strict";

const ACTIVITIES = {
  alone: { colour: "alone", ink: "#10261a", text: "the master alone" },
  "in place": { colour: "transfer", ink: "#fff", text: "in place" },
  committed: { colour: "useful", ink: "#fff", text: "committed" },
  waiting: { colour: "waiting", ink: "#1c2128", text: "waiting" },
  squashed: { colour: "squashed", ink: "#fff", text: "squashed" },
  overflow: { colour: "committing", ink: "#fff", text: "too large" },
};

function duration(seconds) {
  return seconds === 0 ? "0 s" : d3.format(".3~s")(seconds).replace(/([\d.]+)(.*)/, "$1 $2s");
}

function placeName(place) {
  return place.kind === "code" ? place.function || "other code" : shortName(place.location);
}

function makeTimeline() {
  const LEFT = 66, AXIS = 22;
  const spans = data.timeline
    .filter(([, what]) => Object.hasOwn(ACTIVITIES, what))
    .map(([lane, what, place, begin, end, busy, number]) => ({ lane, what, place, begin, end, busy, number }));
  const inPlace = spans.some((span) => span.what === "in place");
  const lanes = Math.max(d3.max(spans, (span) => span.lane + 1) || 1, inPlace ? data.cores : 1);
  const laneHeight = Math.max(2, Math.min(34, Math.floor(600 / lanes)));
  const lanesOf = (span) => (span.what === "in place" ? data.cores : 1);
  const laneName = (lane) => (lane === 0 ? "master" : `${spans.some((span) => span.lane !== 0) ? "slave" : "worker"} ${lane - 1}`);

  const canvas = h("canvas", {
    tabindex: 0,
    role: "application",
    "aria-label": "Timeline. Plus and minus zoom, left and right pan, up and down go from span to span.",
    style: `height: ${lanes * laneHeight + AXIS}px`,
  });
  const range = h("span.quiet.range");
  const readout = h("p.readout", { "aria-live": "polite" });
  const whole = d3.scaleLinear().domain([0, data.seconds]);
  const zoom = d3.zoom().scaleExtent([1, Math.max(1, data.seconds / 2e-5)]).on("zoom", draw);
  // A plain turn of the wheel scrolls the page, unless the timeline has the focus.
  zoom.filter(() => d3.event.type !== "wheel" || d3.event.ctrlKey || document.activeElement === canvas);
  const area = d3.select(canvas).call(zoom).style("touch-action", "pan-y");
  const scale = () => d3.zoomTransform(canvas).rescaleX(whole);
  let picked = null;
  let stressed = null;

  function draw() {
    const x = scale();
    const pen = canvas.getContext("2d");
    const style = getComputedStyle(canvas);
    const colours = new Map();
    const colour = (name) => colours.get(name) || colours.set(name, style.getPropertyValue(`--${name}`)).get(name);
    const width = canvas.clientWidth;
    canvas.width = width * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px system-ui, sans-serif";
    pen.textBaseline = "middle";

    for (const span of spans) {
      const left = Math.max(x(span.begin), LEFT), right = Math.min(x(span.end), width);
      if (right < left) continue;
      const activity = ACTIVITIES[span.what];
      const full = lanesOf(span) * laneHeight - Math.min(4, laneHeight / 4);
      // A merged span is as tall as it was busy. Work stands and the rest hangs, so both show.
      const height = Math.max(1, full * Math.min(1, span.busy / (span.end - span.begin) || 1));
      const stands = span.what === "committed" || span.what === "in place";
      const top = span.lane * laneHeight + (stands ? full - height : 0);
      pen.globalAlpha = stressed === null || stressed === span.place ? 1 : 0.2;
      pen.fillStyle = colour(activity.colour);
      pen.fillRect(left, top, right - left > 4 ? right - left - 1 : right - left + 0.3, height);
      const label = right - left > 30 && height > 12 ? placeName(data.places[span.place]) : "";
      if (label && pen.measureText(label).width + 8 < right - left) {
        pen.fillStyle = activity.ink;
        pen.fillText(label, left + 4, top + height / 2);
      }
      if (span === picked) {
        pen.strokeStyle = colour("text");
        pen.strokeRect(left, top + 0.5, right - left, height);
      }
    }

    pen.globalAlpha = 1;
    pen.fillStyle = colour("quiet");
    for (let lane = 0; lane < lanes; lane += Math.ceil(14 / laneHeight))
      pen.fillText(laneName(lane), 0, Math.max(7, (lane + 0.45) * laneHeight));
    const ticks = Math.max(2, width / 130), format = x.tickFormat(ticks);
    for (const tick of x.ticks(ticks)) {
      pen.fillRect(x(tick), lanes * laneHeight, 1, AXIS - 6);
      if (x(tick) + 45 < width) pen.fillText(`${format(tick)} s`, x(tick) + 4, lanes * laneHeight + 10);
    }
    range.textContent = `${duration(x.domain()[1] - x.domain()[0])} in view`;
  }

  function pick(span) {
    picked = span;
    readout.textContent = span
      ? `${capitalize(data.places[span.place].name)}: ${ACTIVITIES[span.what].text}, ` +
        `${duration(span.busy)}${span.number > 1 ? ` in ${count(span.number, "span")}` : ""}, ` +
        `from ${span.begin.toFixed(4)} s${span.what === "in place" ? "" : ` on ${laneName(span.lane)}`}.`
      : "Point at a span to read it. Drag to pan; pinch, or click and scroll, to zoom.";
    draw();
  }

  function pickUnder(event) {
    const x = scale(), lane = Math.floor(event.offsetY / laneHeight);
    const under = spans.findLast((span) =>
      span.lane <= lane && lane < span.lane + lanesOf(span) &&
      x(span.begin) - 1 <= event.offsetX && event.offsetX <= x(span.end) + 1);
    if (under !== picked) pick(under);
  }

  const inOrder = spans.slice().sort((one, other) => one.begin - other.begin);
  function step(by) {
    const from = picked ? inOrder.indexOf(picked) + by : inOrder.findIndex((span) => span.end >= scale().domain()[0]);
    if (!inOrder[from]) return;
    pick(inOrder[from]);
    area.call(zoom.translateTo, whole((picked.begin + picked.end) / 2), 0);
  }

  const zoomBy = (factor) => area.call(zoom.scaleBy, factor);
  const panBy = (part) => area.call(zoom.translateBy, (-part * canvas.clientWidth) / d3.zoomTransform(canvas).k, 0);
  const reset = () => area.call(zoom.transform, d3.zoomIdentity);
  const keys = {
    "+": () => zoomBy(2), "=": () => zoomBy(2), "-": () => zoomBy(0.5), 0: reset,
    ArrowLeft: () => panBy(-0.2), ArrowRight: () => panBy(0.2),
    ArrowUp: () => step(-1), ArrowDown: () => step(1),
  };
  canvas.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(keys, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  });
  canvas.addEventListener("pointermove", pickUnder);
  canvas.addEventListener("click", (event) => { canvas.focus(); pickUnder(event); });
  new ResizeObserver(() => {
    const extent = [[LEFT, 0], [canvas.clientWidth, 1]];
    whole.range([LEFT, canvas.clientWidth]);
    zoom.extent(extent).translateExtent(extent);
    reset();
    pick(picked);
  }).observe(canvas);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);

  const chosen = h("button", { hidden: "", onclick: () => stress(null) });
  // Dims the spans of all other places.
  function stress(place) {
    stressed = place;
    chosen.hidden = place === null;
    chosen.textContent = place === null ? "" : `Only ${placeName(data.places[place])} ✕`;
    draw();
    canvas.focus();
  }

  const present = Object.entries(ACTIVITIES).filter(([what]) => spans.some((span) => span.what === what));
  const element = h("div.card", { id: "timeline" },
    h("div.controls",
      h("button", { onclick: () => zoomBy(2) }, "Zoom in"),
      h("button", { onclick: () => zoomBy(0.5) }, "Zoom out"),
      h("button", { onclick: reset }, "Whole run"),
      chosen, range),
    canvas,
    h("div.legend", present.map(([, { colour, text }]) => h("span", swatch(colour), text))),
    readout);
  return { element, stress, has: (place) => spans.some((span) => span.place === place) };
}
