// One side's registers, lanes, memory and calls.

import type { VNode } from "preact";
import { classes } from "../widgets/text";
import type { MemoryCell, Moment, Value } from "./protocol";

/** In characters. */
const ROW_WIDTH = 50;
const CELL_MARGIN = 2;

export function State({ moment, results }: { moment: Moment; results: Value[] }): VNode {
  const isScalar = ({ lanes }: Value) => lanes.length === 1;
  const { values, memory, calls } = moment;
  return (
    <>
      {results.length > 0 && <Values title="Result" values={results} />}
      <Values
        title="Values"
        values={[...values.filter((it) => !isScalar(it)), ...values.filter(isScalar)]}
      />
      {memory.length > 0 && (
        <table class="memory">
          <caption>Memory</caption>
          {memory.map(({ address, cells }) => (
            <tr>
              <th scope="row">{address}</th>
              {cells.map(Cell)}
            </tr>
          ))}
        </table>
      )}
      {calls.length > 0 && (
        <>
          <h3>Calls</h3>
          <ol class="calls">
            {calls.map((call) => (
              <li>{call}</li>
            ))}
          </ol>
        </>
      )}
    </>
  );
}

/** A row of lanes is halved until it fits. */
function columnsFor(lanes: Value["lanes"]): number {
  const width = Math.max(...lanes.map(({ text }) => text.length)) + CELL_MARGIN;
  let columns = lanes.length;
  while (columns > 1 && columns * width > ROW_WIDTH) columns = Math.ceil(columns / 2);
  return columns;
}

function Values({ title, values }: { title: string; values: Value[] }): VNode {
  return (
    <>
      <h3>{title}</h3>
      <dl class="values">
        {values.map(({ name, lanes, laneBits, changed }) => (
          <div
            class={classes("value", lanes.length > 1 && "vector", changed && "changed")}
            data-name={name}
          >
            <dt>{name || "value"}</dt>
            <dd style={{ "--columns": columnsFor(lanes) }}>
              {lanes.map(({ text, active }, index) => (
                <span
                  class={classes("cell", !active && "inactive")}
                  title={
                    lanes.length > 1
                      ? `Lane ${index}, of ${laneBits} bits${active ? "" : ": inactive"}`
                      : undefined
                  }
                >
                  {text}
                </span>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </>
  );
}

function Cell({ text, read, written, changed }: MemoryCell): VNode {
  const use = written ? "written" : read ? "read" : "untouched";
  return (
    <td class={classes("cell", use, changed && "changed")} title={use}>
      {text}
    </td>
  );
}
