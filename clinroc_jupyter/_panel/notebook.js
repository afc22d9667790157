// Living in a Jupyter notebook: its saved outputs and its keys.

// A reloaded page has forgotten the display_id by which the kernel updates an output, so the
// outputs are written here too. `context` is the document of JupyterLab or Notebook 7.
function writeOutputs(context, saved) {
  for (const { outputs } of context.model.cells) {
    for (let place = 0; place < (outputs?.length ?? 0); place++) {
      const html = [outputs.get(place).data["text/html"] ?? ""].flat().join("");
      const data = saved[html.match(/^<div class="clinroc-(snapshot-\w+)"/)?.[1]];
      if (data && data["text/html"] !== html) {
        outputs.set(place, { output_type: "display_data", data, metadata: {} });
      }
    }
  }
}

// The kernel draws the saved picture once the controls have rested. A save that comes before that
// is repeated when the picture is there.
function followDocument(context, page, link) {
  const write = () => page.comm_live && writeOutputs(context, page.get("saved"));
  let atStart;
  const follow = async (_, state) => {
    if (state === "started") atStart = page.get("saved");
    if (state !== "completed") return;
    const written = atStart;
    if (link.used) await link.send(["saving"]);
    if (page.get("saved") !== written) await context.save();
  };
  // The widgets hear of a restart, but not of a kernel that is shut down or exchanged.
  const part = (_, { oldValue, newValue }) => {
    if (oldValue && oldValue.id !== newValue?.id) page.comm_live = false;
  };
  write();
  page.on("change:saved", write);
  context.saveState.connect(follow);
  context.sessionContext.kernelChanged.connect(part);
  return () => {
    context.saveState.disconnect(follow);
    context.sessionContext.kernelChanged.disconnect(part);
  };
}

// Jupyter would take a plain key for a command, such as cutting the cell; Ctrl+Z and Ctrl+A for the
// cell's own text; and Shift+Enter for running it, which wipes the panel. It is left only Ctrl+S.
function claimKey(event) {
  if (!event.target.closest?.(".clinroc")) return;
  const saves = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "s";
  event.target.toggleAttribute("data-lm-suppress-shortcuts", !saves);
}

// The browser has one history for the whole page, the cells too. So here undo gives a box the text
// that it had when it was entered, and redo takes that back.
function keepOwnHistory(el, edited) {
  let entered, undone;
  el.addEventListener("focusin", ({ target }) => (entered = undone = target.value));
  el.addEventListener("keydown", (event) => {
    const [box, key] = [event.target, event.key?.toLowerCase()];
    if (!(event.ctrlKey || event.metaKey) || event.altKey || !["z", "y"].includes(key)) return;
    event.preventDefault();
    const redo = key === "y" || event.shiftKey;
    if (!["text", "search", "textarea"].includes(box.type) || redo !== (box.value === entered)) return;
    if (!redo) undone = box.value;
    box.value = redo ? undone : entered;
    box.dispatchEvent(new Event("input", { bubbles: true }));
    // Text that the kernel already has is no edit: reporting it would fix a cut-off by hand.
    if (box.type === "text" && box.value === box.defaultValue) edited.delete(box);
  });
}

function leave(control) {
  const cell = control.closest(".jp-Cell");
  control.blur();
  cell?.focus({ preventScroll: true });
}
