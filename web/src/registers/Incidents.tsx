// The allocator's spills, splits and moves. An open one shows the values that stood in its way.

import type { VNode } from "preact";
import { call } from "../core/client";
import type { Incident } from "../core/protocol";
import type { Listing } from "../diff/listing";
import { select } from "../state/selection";
import { param, setView } from "../state/view";
import { Prose } from "../widgets/text";
import { type Chart, sideOf, stretchesAt, valueOf } from "./lanes";

interface Props {
  listing: Listing;
  chart: Chart;
  incident?: Incident;
  setIncident: (incident?: Incident) => void;
}

/** Where each value is at an instruction: its registers, or `stack`. */
function placesAt({ lanes, placeOf }: Chart, { at }: Incident): Map<string, Set<string>> {
  const places = new Map<string, Set<string>>();
  for (const { range } of lanes.flatMap((lane) => stretchesAt(lane, placeOf.get(at) ?? -1))) {
    const place = range.home.kind === "register" ? range.home.name : range.home.kind;
    places.set(valueOf(range), (places.get(valueOf(range)) ?? new Set<string>()).add(place));
  }
  return places;
}

export function Incidents({ listing, chart, incident, setIncident }: Props): VNode | null {
  const { incidents } = chart.allocation;
  if (incidents.length === 0) return null;

  async function open(chosen: Incident): Promise<void> {
    setIncident(chosen);
    const [found] = await call("instructions", { pair: listing.pair, ids: [chosen.at] });
    if (found) select({ side: sideOf(chart.allocation), line: found.line }, chosen.values[0]);
  }

  const places = incident && placesAt(chart, incident);
  return (
    <section class="incidents" aria-label="Spills, splits and moves">
      <div>
        {incidents.map((each) => (
          <button
            class="button"
            aria-pressed={each === incident}
            onClick={() => (each === incident ? setIncident(undefined) : void open(each))}
          >
            {each.title}
          </button>
        ))}
      </div>
      {incident && (
        <>
          <p>
            <Prose text={incident.message} />
          </p>
          <div class="values" role="group" aria-label="Live there">
            {incident.values.map((name) => (
              <button
                class="button"
                aria-pressed={param("name") === name}
                onClick={() => setView({ name }, "replace")}
              >
                {name} <span class="soft">{[...(places?.get(name) ?? [])].join(", ")}</span>
              </button>
            ))}
          </div>
        </>
      )}
    </section>
  );
}
