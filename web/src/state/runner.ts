import { batch, computed, signal } from "@preact/signals";
import { closeTrace } from "../core/client";
import type { Overview } from "../core/protocol";
import { type Product, type Progress, type Recipe, ServerFailure, produce } from "./produce";
import { messageOf } from "./resource";

const QUICK_RUN_MS = 100;

function hasErrors({ overview }: Product): boolean {
  return overview.diagnostics.some(({ severity }) => severity === "error");
}

/** Whether an edit broke the text, so that the result before it is the better one to show. */
function brokeByEditing(shown: Product, fresh: Product): boolean {
  const [before, after] = [shown.recipe.input, fresh.recipe.input];
  if (before.identity !== after.identity || before.text === after.text) return false;
  const lostAll = fresh.overview.functions.length === 0;
  const wasGood = shown.overview.functions.length > 0 && (lostAll || !hasErrors(shown));
  return wasGood && hasErrors(fresh);
}

interface Failure {
  message: string;
  recipe: Recipe;
  onServer: boolean;
  /** The trace is current, and lacks only this function. */
  isOfFunction?: boolean;
}

/** Keeps a trace up to date with the last recipe that it was given, one run at a time. */
export class Runner {
  /** What the views show. */
  readonly shown = signal<Product>();
  /** The result for the text as it is now. It differs from `shown` while that text is broken. */
  readonly latest = signal<Product>();
  /** Stays the same while functions are added to the trace on show. */
  readonly server = computed(() => this.shown.value?.server);
  /** The work on one of those. */
  readonly adding = signal<Progress>();
  readonly progress = computed(() => this.making.value ?? this.adding.value);
  readonly failure = signal<Failure>();

  private readonly making = signal<Progress>();
  private wanted?: Recipe;
  /** The wanted recipe, until its run starts. */
  private next?: Recipe;
  private running?: AbortController;
  private announcing?: number;
  /** The trace that was shown before. Views read it until they have caught up. */
  private retired?: number;

  request(recipe: Recipe | undefined): void {
    this.wanted = this.next = recipe;
    if (this.making.peek()?.slow) this.running?.abort();
    this.failure.value = undefined;
    if (this.shown.peek()?.recipe.input.identity !== recipe?.input.identity) this.show(undefined);
    if (!this.running) void this.drain();
  }

  cancel(): void {
    this.running?.abort();
    this.server.peek()?.stop();
  }

  /** The trace on show has grown. */
  amend(overview: Overview): void {
    const old = this.shown.peek();
    batch(() => {
      this.shown.value = old && { ...old, overview };
      if (this.latest.peek() === old) this.latest.value = this.shown.peek();
    });
  }

  private async drain(): Promise<void> {
    for (let recipe = this.next; recipe; recipe = this.next) {
      this.next = undefined;
      const { signal } = (this.running = new AbortController());
      try {
        this.accept(await produce(recipe, signal, (now) => this.announce(now)));
      } catch (error) {
        const message = signal.aborted ? "Cancelled." : messageOf(error);
        const onServer = error instanceof ServerFailure;
        if (recipe === this.wanted && !this.next)
          this.failure.value = { message, recipe, onServer };
      }
      clearTimeout(this.announcing);
    }
    this.running = this.making.value = undefined;
  }

  /** Most runs end before anyone could read about them, and drawing the note would slow them. */
  private announce(progress: Progress): void {
    clearTimeout(this.announcing);
    if (progress.slow) this.making.value = progress;
    else this.announcing = setTimeout(() => (this.making.value = progress), QUICK_RUN_MS);
  }

  private accept(fresh: Product): void {
    const shown = this.shown.peek();
    const overtaken = this.wanted?.input.identity !== fresh.recipe.input.identity;
    if (overtaken) return closeTrace(fresh.trace);
    if (!shown || !brokeByEditing(shown, fresh)) return this.show(fresh);
    closeTrace(fresh.trace);
    this.latest.value = fresh;
  }

  private show(product: Product | undefined): void {
    const old = this.shown.peek();
    old?.server?.stop();
    // Views have not moved on to a trace that has no function to show yet.
    if (old?.server && old.overview.functions.every(({ extent }) => extent === "listed")) {
      closeTrace(old.trace);
    } else {
      if (this.retired) closeTrace(this.retired);
      this.retired = old?.trace;
    }
    batch(() => (this.shown.value = this.latest.value = product));
  }
}
