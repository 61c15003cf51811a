// The Report tab: the rendered report, in a frame where no script runs, and its downloads.
import { button, empty, fill, h, list, notice } from "./dom.js";
import { isLive } from "./status.js";

const FORMATS = {
  pdf: "PDF",
  html: "HTML",
  md: "Markdown",
  ipynb: "Notebook",
  json: "JSON",
  zip: "Whole run",
};
const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";
const THEME = {
  "--jp-content-font-color1": "--dc-ink",
  "--jp-content-font-color2": "--dc-muted",
  "--jp-content-link-color": "--dc-accent",
  "--jp-mirror-editor-keyword-color": "--dc-accent",
  "--jp-mirror-editor-string-color": "--dc-counter",
  "--jp-border-color2": "--dc-rule",
  "--jp-layout-color2": "--dc-wash",
  background: "--dc-paper",
  "color-scheme": "color-scheme",
};

async function download(store, format) {
  const reply = await store.act("download", { format });
  if (!reply) return;
  const href = URL.createObjectURL(new Blob(reply.buffers));
  h("a", { href, download: reply.value }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function framed(html, theme) {
  const page = new DOMParser().parseFromString(html, "text/html");
  for (const [name, ours] of Object.entries(THEME)) {
    page.documentElement.style.setProperty(name, theme.getPropertyValue(ours));
  }
  page.body.style.cssText =
    "max-width:52em;margin:0 auto;padding:12px 3.5vw 40px;font-size:clamp(12px,2.4vw,15px)";
  for (const link of page.querySelectorAll('a:not([href^="#"])')) {
    Object.assign(link, { target: "_blank", rel: "noopener noreferrer" });
  }
  // Without this base, a citation's link would load JupyterLab's own address into the frame.
  page.head.prepend(
    h("base", { href: "about:srcdoc" }),
    h("meta", { "http-equiv": "Content-Security-Policy", content: POLICY }),
  );
  const sandbox = "allow-popups allow-popups-to-escape-sandbox";
  return h("iframe.report-frame", {
    title: "Report",
    sandbox,
    srcdoc: `<!doctype html>${page.documentElement.outerHTML}`,
  });
}

export function reportTab(store) {
  const [checked, body] = [h("div", { role: "status" }), h("div")];
  const verify = async () => {
    const result = (await store.act("verify"))?.value;
    if (!result) return;
    const said = result.valid ? "Verified: the quotes, numbers and verdicts hold." : "Verification failed.";
    fill(checked, notice(result.valid ? "good" : "bad", h("strong", said), list(result.problems)));
  };
  const downloads = Object.entries(FORMATS).map(([format, label]) =>
    button(label, () => download(store, format), { glyph: "download", "aria-label": `Download ${label}` }),
  );
  const check = button("Verify", verify, {
    kind: "quiet",
    glyph: "check",
    title: "Check each quote and rerun each verdict",
  });
  const tools = h(".spread", h(".actions", downloads), check);
  let wanted = null;
  store.watch(
    (state) => [state.tab === "report", isLive(state.run), state.run?.folder, state.run?.edits, state.dark],
    async (open, live, ...version) => {
      tools.hidden = live;
      if (live) {
        wanted = null;
        return fill(body, empty("The report is written when the run ends. Stop gives a partial one now."));
      }
      const asked = JSON.stringify(version);
      if (!open || !store.state.run || wanted === asked) return;
      wanted = asked;
      fill(checked);
      fill(body, empty("Laying out the report…"));
      const { value, error } = await store.ask("report");
      if (wanted !== asked) return;
      fill(body, error ? notice("bad", error) : framed(value, getComputedStyle(body)));
      if (error) wanted = null;
    },
  );
  return h(".stack", tools, checked, body);
}
