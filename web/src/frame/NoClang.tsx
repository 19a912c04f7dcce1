// What stands in the place of a result when C or C++ has met the built-in engine.

import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { host } from "../host";
import { llvmEngines, reloadEngines } from "../state/engines";
import type { Product } from "../state/produce";
import { main } from "../state/traces";
import { setView } from "../state/view";
import { Prose } from "../widgets/text";

const POLL_MS = 3000;

const NONE_HERE =
  "This server has no LLVM with clang, so it cannot compile C or C++. `./dev serve` installs one " +
  "in the background, and this page uses it as soon as it is there. Or put `clang` and `llc` on " +
  "the server's PATH, or start it with `--llvm DIR`.";
const NO_SERVER = "C and C++ need clang, and so a server: `passlens serve` starts one.";

export function NoClang({ product }: { product: Product }): VNode | null {
  const { recipe, withheld } = product;
  const clang = llvmEngines.value.find(({ tools }) => tools.includes("clang"));
  const { hasServer } = host();
  useEffect(() => {
    if (clang || !hasServer) return;
    const poll = setInterval(async () => {
      if (document.hidden) return;
      const engines = await reloadEngines();
      if (engines.some(({ tools }) => tools.includes("clang"))) main.request(recipe);
    }, POLL_MS);
    return () => clearInterval(poll);
  }, [clang, recipe]);
  if (withheld || (clang && !recipe.engine)) return null;
  const missing = hasServer ? NONE_HERE : NO_SERVER;
  return (
    <div class="message error">
      <strong>error</strong>
      <span>
        <Prose text={clang ? "The built-in engine does not compile C or C++." : missing} />
      </span>
      {clang && (
        <button class="link" onClick={() => setView({ engine: clang.id })}>
          Run on {clang.title}
        </button>
      )}
    </div>
  );
}
