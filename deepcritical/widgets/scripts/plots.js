// Live charts. plotly.js comes from the kernel's own plotly package, once for the whole page.
import { empty, fill, h, select, tablist } from "./dom.js";

/** A forest plot needs this much. In less room a chart is drawn at this width and scaled down. */
const LEAST_WIDTH = 680;
const PLOTLY = Symbol.for("deepcritical.plotly");

function loadPlotly(store) {
  // A request to a busy or dead kernel may never end, so only the finished library is shared.
  if (window[PLOTLY]) return window[PLOTLY];
  return (store.plotly ??= store.ask("plotly").then(({ buffers, error }) => {
    if (error) throw new Error(error);
    return (window[PLOTLY] ??= evaluate(buffers[0]));
  }));
}

async function evaluate(code) {
  // With a `module` in scope the bundle exports itself there, and leaves any other Plotly on the page alone.
  const parts = ["const module = { exports: {} }; var define;\n", code, "\nexport default module.exports;"];
  const url = URL.createObjectURL(new Blob(parts, { type: "text/javascript" }));
  const before = window.Plotly;
  try {
    return (await import(url)).default;
  } finally {
    window.Plotly = before;
    URL.revokeObjectURL(url);
  }
}

/** `subjectOf` gives the analysis whose charts are shown. */
export function chartCard(store, subjectOf) {
  const [switcher, studies, waiting, plot] = [h("div"), h("span"), h("div"), h(".plot", { role: "img" })];
  const frame = h(".plot-frame", plot);
  const node = h(".chart", { tabindex: -1 }, h(".spread", switcher, studies), waiting, frame);
  const chartsOf = (state) =>
    (subjectOf(state)?.charts ?? []).map((key) => state.charts[key]).filter(Boolean);
  const current = (state) => chartsOf(state).find(({ name }) => name === state.chart) ?? chartsOf(state)[0];

  const draw = async () => {
    if (!current(store.state) || !frame.offsetWidth) return;
    try {
      if (!plot.data) fill(waiting, empty("Loading the chart…"));
      const Plotly = await loadPlotly(store);
      const chart = current(store.state);
      if (!chart || !frame.offsetWidth) return;
      const { data, layout, config } = structuredClone(store.state.dark ? chart.dark : chart.light);
      const first = !plot.data;
      layout.font.family = getComputedStyle(plot).fontFamily;
      layout.width = Math.max(frame.offsetWidth, LEAST_WIDTH);
      const scale = frame.offsetWidth / layout.width;
      plot.style.cssText = `width:${layout.width}px;transform:scale(${scale})`;
      frame.style.height = `${layout.height * scale}px`;
      fill(waiting);
      plot.ariaLabel = chart.alt;
      Plotly.react(plot, [...data, ...rings(data, store.state.selected, layout.font.color)], layout, {
        ...config,
        responsive: false,
      });
      if (first) listen(store, plot);
    } catch (error) {
      fill(waiting, empty(`The chart could not be drawn (${error.message}). The report has a still copy.`));
    }
  };
  store.watch(
    (state) => [chartsOf(state).map(({ name }) => [name, name]), current(state)?.name],
    (names, name) => {
      node.hidden = !names.length;
      fill(
        switcher,
        tablist("segments", "Chart", names, name, (chart) => store.set({ chart })),
      );
    },
  );
  store.watch((state) => [current(state), state.dark, state.selected], draw);
  store.watch(
    (state) => [subjectOf(state)?.studies ?? [], state.selected],
    (options, selected) => {
      const value = options.some(([id]) => id === selected) ? selected : "";
      const props = { "aria-label": "Open a study", "data-key": "study" };
      const menu = select(
        [["", "Click a study, or choose…"], ...options],
        value,
        (id) => store.set({ selected: id }),
        props,
      );
      fill(studies, options.length > 0 && menu);
    },
  );
  let width = 0;
  new ResizeObserver(() => width !== (width = frame.offsetWidth) && requestAnimationFrame(draw)).observe(
    frame,
  );
  return node;
}

/** A ring round each point of the selected finding. */
function rings(traces, selected, color) {
  return traces.flatMap(({ customdata, x, y, xaxis, yaxis }) => {
    const at = selected ? (customdata ?? []).indexOf(selected) : -1;
    const look = {
      mode: "markers",
      marker: { symbol: "circle-open", size: 21, color, line: { width: 1.5 } },
    };
    const inert = { hoverinfo: "skip", showlegend: false, cliponaxis: false };
    return at < 0 ? [] : [{ ...look, ...inert, x: [x[at]], y: [y[at]], xaxis, yaxis }];
  });
}

function listen(store, plot) {
  const finding = (event) => event.points[0]?.customdata;
  plot.on("plotly_click", (event) => finding(event) && store.set({ selected: finding(event) }));
  plot.on("plotly_hover", (event) => plot.toggleAttribute("data-pointing", Boolean(finding(event))));
  plot.on("plotly_unhover", () => plot.removeAttribute("data-pointing"));
}
