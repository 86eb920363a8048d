import type { RowSpan } from './read-grids';

const MOST_SPANS = 5;
const PAUSE_MS = 1500;

/**
 * The definition rows that have been typed in, so that long sheets need not be read whole after each cell.
 * Excel does not announce every change, so they are read whole all the same once the typing pauses.
 */
export class TypedRows {
  private spans: RowSpan[] | undefined;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly onPause: () => void) {}

  add(span: RowSpan): void {
    if (this.spans && this.spans.push(span) > MOST_SPANS) this.loseTrack();
  }

  loseTrack(): void {
    this.spans = undefined;
  }

  /** Undefined if more than typing has happened since the last call. */
  take(): RowSpan[] | undefined {
    const { spans } = this;
    this.spans = [];
    clearTimeout(this.timer);
    if (!spans?.length) return undefined;
    this.timer = setTimeout(() => {
      this.loseTrack();
      this.onPause();
    }, PAUSE_MS);
    return spans;
  }
}
