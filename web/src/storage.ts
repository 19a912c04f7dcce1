// The browser's small stores. Where site data is blocked, even naming one throws.

export class SmallStore {
  /** What the browser would not take. It lasts as long as the page. */
  private readonly refused = new Map<string, string>();

  constructor(private readonly open: () => Storage) {}

  get(key: string): string | undefined {
    return this.refused.get(key) ?? this.attempt((store) => store.getItem(key)) ?? undefined;
  }

  /** Returns whether the value will outlive the page. */
  set(key: string, value: string): boolean {
    const isStored = this.attempt((store) => (store.setItem(key, value), true)) ?? false;
    if (isStored) this.refused.delete(key);
    else this.refused.set(key, value);
    return isStored;
  }

  remove(key: string): void {
    this.refused.delete(key);
    this.attempt((store) => store.removeItem(key));
  }

  keys(): string[] {
    return this.attempt((store) => Object.keys(store)) ?? [];
  }

  private attempt<T>(use: (store: Storage) => T): T | undefined {
    try {
      return use(this.open());
    } catch {
      return undefined;
    }
  }
}

export const browserStore = new SmallStore(() => localStorage);
export const tabStore = new SmallStore(() => sessionStorage);

/** Keeping an edit busies the browser for as long as its diff takes, so the diff goes first. */
export const KEEP_EDIT_AFTER_MS = 50;
