import type { VNode } from "preact";
import { host } from "../host";
import { siteUrl } from "../root";

/** A rule's id, which leads to its page where there is a manual. */
export function RuleLink({ id }: { id: string }): VNode {
  if (!host().hasSite || id === "unknown") return <span class="rule-id">{id}</span>;
  return (
    <a class="rule-id" href={siteUrl(`rules/${encodeURIComponent(id)}`)} target="_blank">
      {id}
    </a>
  );
}
