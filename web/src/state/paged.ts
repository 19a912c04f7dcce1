import { type Signal, signal } from "@preact/signals";

interface Page<T> {
  items: Signal<T[] | undefined>;
  ready: Promise<void>;
}

/** A long list that stays in the worker. A component that reads an item gets it once it has come. */
export class Paged<T> {
  readonly error = signal<unknown>();
  private readonly pages = new Map<number, Page<T>>();

  constructor(
    private readonly pageSize: number,
    private readonly load: (start: number, end: number) => Promise<T[]>,
  ) {}

  at(index: number): T | undefined {
    return this.pageOf(index).items.value?.[index % this.pageSize];
  }

  async fetch(index: number): Promise<T | undefined> {
    const page = this.pageOf(index);
    await page.ready;
    return page.items.peek()?.[index % this.pageSize];
  }

  private pageOf(index: number): Page<T> {
    const start = index - (index % this.pageSize);
    let page = this.pages.get(start);
    if (!page) {
      const items = signal<T[]>();
      const ready = this.load(start, start + this.pageSize).then(
        (loaded) => void (items.value = loaded),
        (error: unknown) => void (this.error.value = error),
      );
      this.pages.set(start, (page = { items, ready }));
    }
    return page;
  }
}
