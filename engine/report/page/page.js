/* global document, uPlot, window */
const byId = (id) => document.getElementById(id);

function filterTests() {
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  const outcome = byId("outcome").value;
  const rows = [...byId("tests").tBodies[0].rows];
  for (const row of rows) {
    const text = row.textContent.toLowerCase();
    const isWanted = !outcome || row.dataset.outcome === outcome;
    row.hidden = !isWanted || !words.every((word) => text.includes(word));
  }
  byId("shown").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
}

// The lines often coincide, so each is narrower than the one under it.
const lines = [
  { label: "Pods", stroke: "#b8bec7", width: 8 },
  { label: "NodeClaims", stroke: "#e69f00", width: 5.5 },
  { label: "Machines", stroke: "#56b4e9", width: 3.5 },
  { label: "Nodes", stroke: "#1b1f24", width: 1.5 },
];
let plot;

function drawPlot() {
  const { dataset } = byId("plotted").selectedOptions[0];
  const samples = JSON.parse(dataset.samples);
  const [lastSecond, ...lastCounts] = samples.at(-1);
  samples.push([Math.max(lastSecond + 1, Number(dataset.seconds)), ...lastCounts]);
  const stepped = { paths: uPlot.paths.stepped({ align: 1 }), points: { show: false } };
  const options = {
    width: byId("plot").clientWidth,
    height: 280,
    scales: { x: { time: false } },
    axes: [{ label: "Seconds" }, { incrs: [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000] }],
    series: [{ label: "Second" }, ...lines.map((line) => ({ ...line, ...stepped }))],
  };
  const mark = (drawn) => {
    for (const [second, invariant] of JSON.parse(dataset.marks)) {
      const line = Object.assign(document.createElement("div"), { className: "violation" });
      line.textContent = invariant;
      line.style.left = `${drawn.valToPos(second, "x")}px`;
      drawn.over.append(line);
    }
  };
  options.hooks = { ready: [mark] };
  const columns = samples[0].map((_, column) => samples.map((sample) => sample[column]));
  plot?.destroy();
  plot = new uPlot(options, columns, byId("plot"));
}

for (const id of ["filter", "outcome"]) byId(id).addEventListener("input", filterTests);
filterTests();
if (byId("plotted")) {
  byId("plotted").addEventListener("input", drawPlot);
  window.addEventListener("resize", drawPlot);
  drawPlot();
}
