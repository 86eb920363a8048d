import { createContext, useContext } from 'react';
import type { JobOutline, Overview, StepOutline } from '../model/api/replies';

export const TABS = ['jobs', 'schedules', 'variables', 'history', 'problems'] as const;
export type Tab = (typeof TABS)[number];

/** A step is found by its name, and by its row among those that share one. */
export interface StepRef {
  name: string;
  row?: number;
}

export type View =
  | { is: Tab }
  | { is: 'job'; job: string }
  | { is: 'job form'; job?: string }
  | { is: 'step'; job: string; step?: StepRef; newJob?: Record<string, string> }
  | { is: 'result'; job: string; step: string; run?: string }
  | { is: 'schedule'; schedule: string }
  | { is: 'schedule form'; schedule?: string; job?: string }
  | { is: 'variable'; variable?: { job: string | null; name: string } }
  | { is: 'run'; run: string };

/** Each tab has a stack of views, with its own list at the bottom. */
export interface Navigation {
  /** Opens a view on top of the one that asks. */
  open(view: View): void;
  replace(...views: View[]): void;
  /** Undefined at the bottom. */
  back: (() => void) | undefined;
  jump(tab: Tab, ...views: View[]): void;
  /** The view on top of the one that asks. */
  next: View | undefined;
}

export const NavigationContext = createContext<Navigation | undefined>(undefined);

export const useNavigation = (): Navigation => useContext(NavigationContext) as Navigation;

export const stepView = ({ job, row, draft }: StepOutline): View => ({
  is: 'step',
  job,
  step: { name: draft.name, row },
});

export function findStep(job: JobOutline | undefined, { name, row }: StepRef): StepOutline | undefined {
  const namesakes = job?.steps.filter(({ draft }) => draft.name === name) ?? [];
  // One that has been renamed in its cell is still in its row.
  return (namesakes.length > 0 ? namesakes : job?.steps)?.find((step) => step.row === row) ?? namesakes[0];
}

export const stepAt = ({ jobs }: Overview, sheet: string, row: number): StepOutline | undefined =>
  jobs.flatMap(({ steps }) => steps).find((step) => step.sheet === sheet && step.row === row);
