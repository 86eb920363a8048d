import type { Hold } from '../../files/held';
import type { RunEvent } from '../../model/events';
import type { Project } from '../project';
import type { Start } from './inheritance';
import type { KeptAtEnd } from './keeping';
import type { Opening } from './opening';
import type { Order } from './order';
import { waitFor } from './waiting';

/** Stores a run's events. Its start and its end are each one transaction with all that follows from them. */
export class Recorder {
  private ending: (KeptAtEnd & { hold?: Hold }) | undefined;

  constructor(
    private readonly project: Project,
    private readonly order: Order,
    private readonly start: Start,
    private readonly opening: Opening,
    /** Is called inside the last transaction, unless the run is to wait. */
    private readonly ended: () => void,
  ) {}

  readonly record = (event: RunEvent): void => {
    const { state } = this.project;
    state.together(() => {
      state.history.record(event);
      if (event.type === 'run_started') this.recordStart();
      if (event.type === 'run_finished') this.recordEnd();
    });
  };

  /** What is to be stored with the run's last event. */
  willEnd(kept: KeptAtEnd, hold: Hold | undefined): void {
    this.ending = { ...kept, hold };
  }

  private recordStart(): void {
    const { queue, progress } = this.project.state;
    const { id, waited } = this.order;
    const { base, cause, entries } = this.start;
    const { basis, keeping, isOwing } = this.opening;
    queue.begin(id, cause, basis);
    progress.startFrom(id, entries);
    if (waited) return;
    if (isOwing && base) progress.takeOver(id, base.id);
    keeping.atStart();
  }

  private recordEnd(): void {
    const { project, order, ending } = this;
    const { queue, progress } = project.state;
    progress.measure(order.id);
    if (ending?.hold) {
      queue.park(order.id, waitFor(ending.hold, order, project));
      return;
    }
    if (ending) this.opening.keeping.keep(ending.values);
    if (ending?.isSettled) progress.settle(order.id);
    this.ended();
  }
}
