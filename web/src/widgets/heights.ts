/** The heights of a long list's items: estimates at first, measures as they come into view. */
export class Heights {
  private readonly sizes: Float64Array;
  private readonly offsets: Float64Array;

  constructor(count: number, estimate: (index: number) => number) {
    this.sizes = new Float64Array(count).map((_, index) => estimate(index));
    this.offsets = new Float64Array(count + 1);
    this.accumulate(0);
  }

  get total(): number {
    return this.offsetOf(this.sizes.length);
  }

  offsetOf(index: number): number {
    return this.offsets[Math.min(index, this.sizes.length)]!;
  }

  indexAt(offset: number): number {
    let [low, high] = [0, this.sizes.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.offsetOf(middle) <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** Takes the true heights of the items from `first` on. */
  correct(first: number, measured: number[]): void {
    if (measured.every((height, index) => height === this.sizes[first + index])) return;
    this.sizes.set(measured, first);
    this.accumulate(first);
  }

  private accumulate(first: number): void {
    for (let index = first; index < this.sizes.length; index++) {
      this.offsets[index + 1] = this.offsets[index]! + this.sizes[index]!;
    }
  }
}
