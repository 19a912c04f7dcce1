// Runs the interpreter, away from the page's thread and from the core's.

import start, { Runner } from "passlens-runner";
import { serve } from "../core/serve";

serve(async (module) => {
  await start({ module_or_path: module });
  const runner = new Runner();
  return (order) => {
    if (order.kind !== "call") throw new Error("The runner reads no logs.");
    return runner.call(order.method, order.params);
  };
});
