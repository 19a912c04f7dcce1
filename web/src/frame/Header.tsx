import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { OpenButton } from "../drafts/OpenButton";
import { host } from "../host";
import { siteUrl } from "../root";
import { BUILTIN, engineTitle, llvmEngines } from "../state/engines";
import { input } from "../state/input";
import { openFile, visit } from "../state/opening";
import { useShortcuts } from "../state/shortcuts";
import { main } from "../state/traces";
import { param, setView } from "../state/view";
import { DialogButton } from "../widgets/Dialog";
import { Select } from "../widgets/controls";
import { HelpButton } from "./Help";
import { lazy } from "./lazy";

const Sharing = lazy("Sharing");

export function Header(): VNode {
  const { hasSite } = host();
  return (
    <header class="site-header">
      {hasSite ? <SiteLinks /> : <span class="brand">passlens</span>}
      <div class="site-actions">
        {hasSite && (
          <>
            <EngineMenu />
            <OpenButton onFile={(file) => void openFile(file)} visit={visit} />
            <ShareButton />
          </>
        )}
        <HelpButton />
        <button class="button quiet theme-toggle" aria-label="Switch between light and dark" />
      </div>
    </header>
  );
}

function ShareButton(): VNode | null {
  if (!input.value) return null;
  return (
    <DialogButton label="Share" title="Share this view" shortcut="s" class="button primary">
      {() => <Sharing />}
    </DialogButton>
  );
}

function SiteLinks(): VNode {
  const search = useRef<HTMLInputElement>(null);
  const { project } = document.documentElement.dataset;
  const searches = project ? "Search sources and tests" : "Search tests and the manual";
  useShortcuts({ "/": () => search.current?.select() });
  return (
    <>
      <a class="brand" href={siteUrl("")}>
        passlens
      </a>
      <nav aria-label="Site">
        {project && <a href={siteUrl(`tests/${encodeURIComponent(project)}`)}>Project</a>}
        {project && <a href={siteUrl("loops")}>Loops</a>}
        <a href={siteUrl("tests")}>Tests</a>
        <a href={siteUrl("passes")}>Passes</a>
        <a class="needs-server" href={siteUrl("compare")}>
          Compare
        </a>
        <a href={siteUrl("manual")}>Manual</a>
      </nav>
      <form class="site-search needs-server" role="search" action={siteUrl("search")}>
        <input
          ref={search}
          class="field"
          type="search"
          name="q"
          placeholder={searches}
          aria-label={searches}
        />
        <kbd aria-hidden="true">/</kbd>
      </form>
    </>
  );
}

export function engineChoices(current: string): [string, string][] {
  const ids = new Set([BUILTIN, ...llvmEngines.value.map(({ id }) => id), current]);
  return [...ids].map((id) => [id, engineTitle(id)]);
}

function EngineMenu(): VNode | null {
  if (!input.value || input.value.log || !host().hasServer) return null;
  const { engine = BUILTIN, withheld } = main.latest.value ?? {};
  const current = withheld ? engine : (param("engine") ?? engine);
  return (
    <span class="engine">
      <span class="soft" aria-hidden="true">
        Engine
      </span>
      <Select
        label="Engine"
        value={current}
        options={engineChoices(current)}
        onChange={(engine) => setView({ engine, at: undefined })}
      />
    </span>
  );
}
