// What the first diff does not need. It is one module, because each split costs a request.

export { CodeControls, CodeView } from "../assembly/CodeView";
export { ChecksView } from "../checks/ChecksView";
export { GraphControls, GraphView } from "../graph/GraphView";
export { LoopsControls, LoopsView } from "../loops/LoopsView";
export { RegistersView } from "../registers/RegistersView";
export { RunControls, RunView } from "../run/RunView";
export { Sharing } from "./Sharing";
