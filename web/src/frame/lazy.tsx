import type { ComponentType, VNode } from "preact";
import { useLoaded } from "../state/resource";
import { Empty } from "../widgets/controls";
import type * as Later from "./later";

let loaded: typeof Later | undefined;

export async function loadLaterViews(): Promise<void> {
  loaded = await import("./later");
}

/** A component of `later.ts`. It draws nothing until that has come. */
export function lazy(name: keyof typeof Later): ComponentType {
  return (): VNode | null => {
    const { error } = useLoaded(() => (loaded ? undefined : loadLaterViews()), []);
    const Component = loaded?.[name];
    if (Component) return <Component />;
    return error ? <Empty>This part of the page could not be loaded. {error}</Empty> : null;
  };
}
