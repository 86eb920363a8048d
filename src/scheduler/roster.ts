import type { Zone } from 'luxon';
import { type Environment, readEnvironment, zoneOf } from '../engine/environment';
import { NO_CAUSE } from '../engine/jobs/cause';
import { enqueue, newId, type Order } from '../engine/jobs/order';
import { scheduledOf } from '../engine/jobs/scheduled';
import { openProject, type Project, projectAt } from '../engine/project';
import { type Clock, clockAt } from '../model/clock';
import type { Job } from '../model/definitions';
import { pauseOf, type Schedule, warnOutdated } from '../model/schedules/schedule';
import { nextSlot } from '../model/schedules/slots';
import { MINUTE } from '../model/schedules/timetable';
import { cellsIn } from '../model/sheets/grid';
import type { Post } from '../store/served';
import type { Store } from '../store/store';
import type { Workbooks } from '../workbook/port';
import { claimSlots } from './claim';
import { type Arrival, Inbox } from './inbox';
import { type Candidate, whoseTurn } from './turns';

/** After an edit of `when`, only slots since the last look can count as missed. */
const LOOK_EVERY_MS = MINUTE;

/** A schedule that is to run. */
interface Duty {
  schedule: Schedule;
  id: number;
  zone: Zone;
  inbox: Inbox | undefined;
  /** Its first slot after `from`. */
  upcoming?: { from: number; slot: number };
}

/** The schedules of one saved version of a workbook. */
export class Roster {
  private readonly duties: Duty[];
  private looked = Number.NEGATIVE_INFINITY;
  private nextLook = Number.NEGATIVE_INFINITY;

  private constructor(
    readonly project: Project,
    readonly environment: Environment,
    /** That of its formulas, if any uses one. */
    private readonly clock: Clock | undefined,
    earlier: Roster | undefined,
  ) {
    const { definitions, state, problems, file, folder } = project;
    for (const schedule of state.schedules.outdated(definitions)) warnOutdated(schedule, problems);
    const zone = zoneOf(environment);
    this.duties = [...state.schedules.pair(definitions)]
      .filter(([schedule]) => !schedule.error && !pauseOf(schedule, definitions))
      .sort(([a], [b]) => a.row - b.row)
      .map(([schedule, { id }]) => {
        const pattern = schedule.when?.files;
        // A job that saves its workbook every second must not keep files from ever seeming settled.
        const known = earlier?.duties.find((duty) => duty.id === id && duty.inbox?.pattern === pattern)?.inbox;
        return {
          schedule,
          id,
          zone: schedule.zone ?? zone,
          inbox: known ?? (pattern ? new Inbox(pattern, id, file, folder) : undefined),
        };
      });
  }

  static async read(
    { path, env }: Post,
    store: Store,
    reach: (project: Project) => Workbooks,
    earlier?: Roster,
  ): Promise<Roster> {
    const opened = await openProject(path, env, store);
    const environment = await readEnvironment(opened.folder, env || undefined);
    const clock = clockAt(Date.now(), zoneOf(environment));
    const usesClock = cellsIn(opened.grids).some((cell) => cell.usesClock);
    const project = usesClock ? await projectAt(opened, clock) : opened;
    // The port that has read the definitions holds on to the whole file.
    return new Roster({ ...project, workbooks: reach(project) }, environment, usesClock ? clock : undefined, earlier);
  }

  /** A formula in the definitions may come out otherwise today. */
  get isFromAnotherDay(): boolean {
    return this.clock !== undefined && !clockAt(Date.now(), this.clock.zone).hasSame(this.clock, 'day');
  }

  get hasGrowingFiles(): boolean {
    return this.duties.some(({ inbox }) => inbox?.hasGrowing);
  }

  isQuiet(now: number): boolean {
    return !this.isDue(now) && !this.hasGrowingFiles;
  }

  /** Claims the slots that have come, and lists the files. Tells whether there may be something to start. */
  async look(clock: () => number): Promise<boolean> {
    const { state } = this.project;
    const isDue = this.isDue(clock());
    // The time is read inside the transaction, so that it is no earlier than another process's last look.
    if (isDue) [this.looked, this.nextLook] = state.together(() => this.claim(clock()));
    await this.listFiles();
    return isDue || this.duties.some(({ inbox }) => inbox?.next(state.slots));
  }

  async listFiles(isUrgent = false): Promise<void> {
    for (const { inbox } of this.duties) await inbox?.list(this.project.state.slots, isUrgent);
  }

  /** Queues a run, in this process's name, for each slot and file whose turn has come. */
  take(now: number): Order[] {
    const { definitions, state } = this.project;
    const { slots } = state;
    return state.together(() => {
      const pending = new Map(slots.pending().map((slot) => [slot.schedule, slot]));
      const candidates = this.duties.flatMap((duty): (Candidate & { duty: Duty; file?: Arrival })[] => {
        const [slot, file, { job }] = [pending.get(duty.id), duty.inbox?.next(slots), duty.schedule];
        if (slot) return [{ duty, job, time: slot.time, inOrder: Boolean(slot.inOrder) }];
        return file ? [{ duty, job, time: now, inOrder: true, file }] : [];
      });
      return whoseTurn(candidates, definitions, state).map(({ duty, job, time, inOrder, file }) => {
        const [id, clock] = [newId(), clockAt(time, duty.zone).startOf('second')];
        const cause = { ...NO_CAUSE, schedule: scheduledOf(duty.schedule, duty.id), triggerFile: file?.label };
        const order: Order = {
          id,
          chain: id,
          job: definitions.jobs.get(job) as Job,
          trigger: 'SCHEDULE',
          clock,
          cause,
          triggers: true,
        };
        enqueue(state, order, clock, true);
        slots.add(duty.id, file ? null : time, inOrder, id);
        if (file) slots.markArrived(duty.id, file.label, file.version);
        return order;
      });
    });
  }

  private isDue(now: number): boolean {
    return this.duties.length > 0 && (now >= this.nextLook || now < this.looked);
  }

  private claim(now: number): [looked: number, nextLook: number] {
    const { schedules } = this.project.state;
    const stored = new Map(schedules.all().map((known) => [known.id, known]));
    let nextLook = now + LOOK_EVERY_MS;
    for (const duty of this.duties) {
      const { schedule, zone, upcoming } = duty;
      const [known, timetable] = [stored.get(duty.id), schedule.when?.timetable];
      if (!known) continue;
      const isQuiet = upcoming && upcoming.from <= Math.min(known.looked ?? now, now) && now < upcoming.slot;
      if (!timetable || isQuiet) schedules.lookedAt(known, now);
      else {
        claimSlots(this.project, { schedule, timetable, zone, known }, now);
        duty.upcoming = { from: now, slot: nextSlot(timetable, zone, now) };
      }
      nextLook = Math.min(nextLook, duty.upcoming?.slot ?? nextLook);
    }
    return [now, nextLook];
  }
}
