import { DateTime } from 'luxon';
import { type Clock, dateOf, datetimeOf, endOfDay } from '../clock';
import type { RunStatus } from '../events';
import { Fault, unknown } from '../problems';
import { type Scalar, string } from '../value';

/** What the system variables are made from. Past times are ISO 8601. */
export interface RunFacts {
  clock: Clock;
  job: string;
  runId: string;
  past: JobPast;
  upstream: UpstreamRun | undefined;
  /** The file whose arrival started the run, from the workbook's folder. */
  triggerFile?: string;
}

/** The run that triggered or called this one. */
export interface UpstreamRun {
  job: string;
  status: RunStatus;
  error: string | null;
}

export interface JobPast {
  createdAt?: string;
  lastRunAt?: string;
  lastSuccessAt?: string;
  status?: RunStatus;
}

const pastTime = (time: string | undefined, { zone }: Clock): Scalar =>
  time ? datetimeOf(DateTime.fromISO(time, { zone })) : { type: 'datetime', text: '1970-01-01 00:00:00' };

const FACTS: Record<string, (facts: RunFacts) => Scalar> = {
  NOW: ({ clock }) => datetimeOf(clock),
  START_OF_DAY: ({ clock }) => datetimeOf(clock.startOf('day')),
  END_OF_DAY: ({ clock }) => endOfDay(clock),
  JOB_NAME: ({ job }) => string(job),
  RUN_ID: ({ runId }) => string(runId),
  JOB_CREATED_AT: ({ past, clock }) => (past.createdAt ? pastTime(past.createdAt, clock) : datetimeOf(clock)),
  JOB_LAST_RUN_AT: ({ past, clock }) => pastTime(past.lastRunAt, clock),
  JOB_LAST_SUCCESS_AT: ({ past, clock }) => pastTime(past.lastSuccessAt, clock),
  JOB_STATUS: ({ past }) => string(past.status ?? 'none'),
  UPSTREAM_JOB: ({ upstream }) => string(upstream?.job ?? ''),
  UPSTREAM_STATUS: ({ upstream }) => string(upstream?.status ?? 'none'),
  UPSTREAM_ERROR: ({ upstream }) => ({ ...string(upstream?.error ?? ''), fromData: true }),
  TRIGGER_FILE: ({ triggerFile }) => string(triggerFile ?? ''),
};

type Unit = 'day' | 'week' | 'month' | 'quarter' | 'year';

const PERIODS = new Map<string, { unit: Unit; shift: number }>([
  ['TODAY', { unit: 'day', shift: 0 }],
  ['YESTERDAY', { unit: 'day', shift: -1 }],
  ['TOMORROW', { unit: 'day', shift: 1 }],
  ...Object.entries({ THIS: 0, LAST: -1, NEXT: 1 }).flatMap(([prefix, shift]) =>
    (['week', 'month', 'quarter', 'year'] as const).map(
      (unit) => [`${prefix}_${unit.toUpperCase()}`, { unit, shift }] as const,
    ),
  ),
]);

export const SYSTEM_NAMES = [...PERIODS.keys(), ...Object.keys(FACTS)];

/** Each way to spell one in a token. */
export const SYSTEM_TOKENS = SYSTEM_NAMES.flatMap((name) => {
  const unit = PERIODS.get(name)?.unit;
  return unit && unit !== 'day' ? [`${name}.start`, `${name}.end`] : name;
});

export function systemValue(name: string, member: string | undefined, facts: RunFacts): Scalar {
  const period = PERIODS.get(name);
  if (!period) {
    const fact = FACTS[name];
    if (!fact) throw new Fault(unknown('system variable', name, SYSTEM_NAMES, 'Try TODAY, NOW or LAST_MONTH.start.'));
    if (member !== undefined) throw new Fault(`${name} has no .${member}. Write {!system.${name}}.`);
    return fact(facts);
  }
  const inside = facts.clock.plus({ [period.unit]: period.shift });
  const end = member?.toLowerCase() ?? (period.unit === 'day' ? 'start' : undefined);
  if (end === 'start') return dateOf(inside.startOf(period.unit));
  if (end === 'end') return endOfDay(inside.endOf(period.unit));
  throw new Fault(`${name} is a period. Write {!system.${name}.start} or {!system.${name}.end}.`);
}
