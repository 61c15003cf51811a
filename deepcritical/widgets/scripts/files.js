// The user's own papers and tables: uploaded, or named by their path.
import { button, fill, h, icon, prompt } from "./dom.js";

// Jupyter's server drops a message of more than 10 MB.
const CHUNK_BYTES = 4 * 2 ** 20;

async function upload(store, kind, file) {
  let offset = 0;
  let reply;
  do {
    const chunk = await file.slice(offset, offset + CHUNK_BYTES).arrayBuffer();
    reply = await store.ask("upload", { kind, name: file.name, size: file.size, offset }, [chunk]);
    offset += CHUNK_BYTES;
  } while (!reply.error && offset < file.size);
  return reply.error;
}

export function filePicker(store, kind, title, hint) {
  const progress = h("span.hint", { role: "status" });
  const take = async (files) => {
    const faults = [];
    for (const file of files) {
      fill(progress, icon("spin"), ` Reading ${file.name}`);
      const unreadable = () => `${file.name} could not be read. If it is a folder, give its path instead.`;
      faults.push(await upload(store, kind, file).catch(unreadable));
    }
    fill(progress);
    input.value = "";
    store.set({ fault: faults.filter(Boolean).join(" ") });
  };
  const onchange = () => take([...input.files]);
  const input = h("input", { type: "file", multiple: true, hidden: true, "data-kind": kind, onchange });
  const chosen = h("ul.files");
  const chip = ({ path, name, detail }) => {
    const remove = { kind: "bare", glyph: "cross", key: path, "aria-label": `Remove ${name}` };
    const detach = button("", () => store.act("detach", { kind, path }), remove);
    return h("li", h("span.name", { title: path }, name), h("span.hint", detail), detach);
  };
  store.watch(
    (state) => [state.form.files[kind]],
    (files) => fill(chosen, files.map(chip)),
  );
  const ondrop = (event) => {
    event.preventDefault();
    event.stopPropagation();
    take([...event.dataTransfer.files]);
  };
  const pick = button("Upload", () => input.click(), {
    glyph: "upload",
    "aria-label": `Upload ${kind} files`,
  });
  return h(
    ".drop",
    { ondrop, ondragover: (event) => event.preventDefault() },
    h(".spread", h("div", h("strong", title), h("p.hint", hint)), pick),
    prompt(`Path of ${kind} files`, "or give a path", "Add", (path) => store.act("attach", { kind, path })),
    [input, chosen, progress],
  );
}
