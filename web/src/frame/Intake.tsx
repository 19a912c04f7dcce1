import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { openFile } from "../state/opening";
import { isTyping } from "../state/shortcuts";

/** Opens a file that is dropped anywhere, or a text that is pasted outside any field. */
export function Intake(): VNode | null {
  const [dragging, setDragging] = useState(false);

  useLayoutEffect(() => {
    const listening = new AbortController();
    // Capturing keeps the editor from inserting a dropped file into the open one.
    const options = { signal: listening.signal, capture: true };

    function onDrag(event: DragEvent): void {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      setDragging(
        event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null),
      );
      const file = event.type === "drop" && event.dataTransfer.files[0];
      if (file) void openFile(file);
    }

    function onPaste(event: ClipboardEvent): void {
      if (isTyping(event) || !event.clipboardData) return;
      const text = event.clipboardData.getData("text/plain");
      const file = event.clipboardData.files[0] ?? (text.trim() && new File([text], "pasted"));
      if (file) void openFile(file);
    }

    for (const type of ["dragover", "dragleave", "drop"] as const)
      addEventListener(type, onDrag, options);
    addEventListener("paste", onPaste, options);
    return () => listening.abort();
  }, []);

  return dragging ? <div class="drop-veil">Drop a test, IR, C, C++ or a dump log</div> : null;
}
