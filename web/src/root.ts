const { root = "/", exported } = document.documentElement.dataset;

/** The site is the static files of `passlens export`. */
export const isExported = exported !== undefined;

/** The address of `path` on this site, which may stand under a path prefix. */
export function siteUrl(path: string): string {
  const { pathname } = new URL(root, location.href);
  if (!isExported) return pathname + path;
  const [, name, rest] = /^([^?#]*)(.*)$/s.exec(path)!;
  return `${pathname}${name || "index"}${path.startsWith("api/") ? ".json" : ".html"}${rest}`;
}
