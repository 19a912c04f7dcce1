/** The address of `path` on this server, which may stand behind a path prefix. */
export function siteUrl(path: string): string {
  return (document.documentElement.dataset.root ?? "/") + path;
}
