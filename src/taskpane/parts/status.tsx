import { Spinner } from '@fluentui/react-components';
import type { ReactElement } from 'react';
import { duration, isOver, type RunReport, type RunStatus, type StepReport, type StepStatus } from '../../model/events';
import { count } from '../../model/problems';
import * as icons from './icons';

export type Status = RunStatus | StepStatus | 'starting' | 'disabled' | 'invalid';

const STATUSES: Record<Status, { label: string; icon: ReactElement; tone?: 'good' | 'bad' | 'odd' }> = {
  starting: { label: 'Starting', icon: <icons.ClockRegular /> },
  queued: { label: 'Queued', icon: <icons.ClockRegular /> },
  waiting: { label: 'Waiting', icon: <icons.ClockRegular />, tone: 'odd' },
  running: { label: 'Running', icon: <Spinner as="span" size="extra-tiny" aria-hidden /> },
  success: { label: 'Succeeded', icon: <icons.CheckmarkCircleFilled />, tone: 'good' },
  reused: { label: 'Reused', icon: <icons.HistoryRegular />, tone: 'good' },
  failed: { label: 'Failed', icon: <icons.DismissCircleFilled />, tone: 'bad' },
  interrupted: { label: 'Interrupted', icon: <icons.WarningFilled />, tone: 'odd' },
  cancelled: { label: 'Cancelled', icon: <icons.SubtractCircleRegular />, tone: 'odd' },
  skipped: { label: 'Skipped', icon: <icons.NextRegular /> },
  not_run: { label: 'Not run', icon: <icons.CircleRegular /> },
  disabled: { label: 'Disabled', icon: <icons.ProhibitedRegular /> },
  invalid: { label: 'Has errors', icon: <icons.ErrorCircleFilled />, tone: 'bad' },
};

export const statusLabel = (status: Status): string => STATUSES[status].label;

export function StatusIcon({ status }: { status: Status }) {
  const { label, icon, tone } = STATUSES[status];
  return (
    <span className="status" data-tone={tone} role="img" aria-label={label} title={label}>
      {icon}
    </span>
  );
}

export function moment(iso: string): string {
  const [then, now] = [new Date(iso), new Date()];
  const day = then.toDateString() === now.toDateString() ? {} : ({ month: 'short', day: 'numeric' } as const);
  const year = then.getFullYear() === now.getFullYear() ? undefined : 'numeric';
  return then.toLocaleString(undefined, { ...day, year, hour: 'numeric', minute: '2-digit' });
}

/** A slot as the clocks in its schedule's zone show it. */
export function slotText(time: string | number, timeZone: string): string {
  const then = new Date(time);
  const year = then.getFullYear() === new Date().getFullYear() ? undefined : 'numeric';
  const second = then.getSeconds() === 0 ? undefined : '2-digit';
  return then.toLocaleString(undefined, {
    timeZone,
    weekday: 'short',
    month: 'short',
    day: 'numeric',
    year,
    hour: '2-digit',
    minute: '2-digit',
    second,
    hourCycle: 'h23',
  });
}

export const dotted = (...parts: (string | false | null | undefined)[]): string => parts.filter(Boolean).join(' · ');

const KINDS = { full: undefined, resumed: 'resumed', backfill: 'backfill', partial: 'partial run', dry: 'dry run' };
const TRIGGERS = { MANUAL: 'By hand', DEPENDENCY: 'After another job', DEBUG: 'Debug run' };

export const runSummary = (run: RunReport): string =>
  dotted(
    statusLabel(run.status),
    run.trigger === 'DEBUG' ? 'debug run' : KINDS[run.kind],
    isOver(run) && moment(run.started),
    duration(run.ms),
  );

export const runCause = ({ trigger, calledBy, kind, schedule }: RunReport): string =>
  dotted(
    calledBy ? 'Called by a step' : trigger === 'SCHEDULE' ? `By schedule ${schedule}` : TRIGGERS[trigger],
    trigger !== 'DEBUG' && KINDS[kind],
  );

export const stepFigures = ({ rows, rounds, ms }: StepReport): string =>
  dotted(rounds === undefined ? rows !== null && count(rows, 'row') : count(rounds, 'round'), duration(ms));

export const changesText = ({ changes }: StepReport): string | undefined =>
  changes &&
  `Would add ${count(changes.add, 'row')}, change ${changes.change.toLocaleString('en')} and remove ${changes.remove.toLocaleString('en')}`;
