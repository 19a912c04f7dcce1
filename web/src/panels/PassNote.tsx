import type { VNode } from "preact";
import { useLoaded } from "../state/resource";
import { Prose } from "../widgets/text";

/** What one of LLVM's passes does. `id` may have `<parameters>`. */
export function PassNote({ id }: { id: string }): VNode | null {
  const { value } = useLoaded(async () => {
    const notes: Record<string, string> = (await import("./passes.json")).default;
    const name = id.split("<")[0]!;
    return Object.entries(notes).find(([names]) => names.split(" ").includes(name))?.[1];
  }, [id]);
  return value ? (
    <p class="pass-note">
      <Prose text={value} />
    </p>
  ) : null;
}
