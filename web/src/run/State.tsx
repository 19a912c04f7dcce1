// One side's registers, lanes, memory and calls.

import type { VNode } from "preact";
import { classes } from "../widgets/text";
import type { MemoryCell, Moment, Value } from "./protocol";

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
            <dd>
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
