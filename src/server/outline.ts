import type { Engine } from '../engine/engine';
import { JOB_FIELDS, type JobOutline, type StepOutline } from '../model/api/replies';
import { type StepDraft, type StepRow, stepRows } from '../model/edits';
import { Editor } from '../model/edits/editor';
import { calledBy } from '../model/jobs/job-graph';
import type { Plan } from '../model/plan/plan';
import { Problems } from '../model/problems';
import { isSecretName, MASK, withoutLogins } from '../model/secrets';
import type { Grid } from '../model/sheets/grid';
import { scanEnvironment, scanHeaders } from '../model/tokens/pairs';

/** A variable's cell, unless a secret is typed in it. */
export function shownValue(text: string, name: string, key = '', type = ''): string {
  const isSecret = type.trim().toLowerCase() === 'secret' || isSecretName(key ? `${name}_${key}` : name);
  return isSecret && text !== '' && !/\{!|\$\{/.test(text) ? MASK : withoutLogins(text);
}

function withoutTypedSecrets(key: string, text: string): string {
  const scan = key === 'headers' ? scanHeaders : key === 'env' ? scanEnvironment : undefined;
  const typed = new Problems().attempt(null, () => scan?.(text.trim()).typedSecrets) ?? [];
  return typed.filter(Boolean).reduce((shown, secret) => shown.replaceAll(secret, MASK), withoutLogins(text));
}

export function shownDraft({ name, settings, columns, ...rest }: StepDraft): StepDraft {
  const shown = Object.entries(settings).map(([key, text]) => [
    key,
    key === 'var_value' ? shownValue(text, name, settings.var_key, columns.type) : withoutTypedSecrets(key, text),
  ]);
  return { ...rest, name, columns, settings: Object.fromEntries(shown) };
}

function outlineSteps(rows: StepRow[], plan: Plan | undefined): StepOutline[] {
  const steps = new Map(plan?.job.steps.map((step) => [step.cell, step]));
  const numbers = new Map(rows.map(({ cell, row }) => [cell, row]));
  return rows.map((row) => {
    const step = steps.get(row.cell);
    const needs = step && plan ? [...plan.graph.needs(step)] : [];
    return {
      ...row,
      draft: shownDraft(row.draft),
      position: step?.position ?? null,
      needs: needs.map(([{ cell }, reason]) => ({ row: numbers.get(cell) ?? 0, reason })),
    };
  });
}

/** The jobs as a form shows them, after the engine's check. */
export function outlineJobs(engine: Engine, grids: Grid[]): JobOutline[] {
  const rows = new Map<string, StepRow[]>();
  for (const row of stepRows(grids)) {
    if (!rows.has(row.job)) rows.set(row.job, []);
    rows.get(row.job)?.push(row);
  }
  const sheet = new Editor(grids).sheet('Jobs');
  const listed = new Map(sheet?.rows().map(({ number }) => [sheet.name(number, 'job'), number]));
  return [...engine.project.definitions.jobs.values()].map((job) => {
    const number = listed.get(job.name);
    const fields = JOB_FIELDS.map((column) => [column, number ? sheet?.text(number, column) : '']);
    return {
      name: job.name,
      cell: job.cell,
      isEnabled: job.enabled,
      tags: job.tags,
      fields: Object.fromEntries(fields),
      upstreams: job.after?.upstreams ?? [],
      waitsForAny: job.after?.wait === 'WAIT_ANY',
      calls: [...new Set(calledBy(job))],
      steps: outlineSteps(rows.get(job.name) ?? [], engine.planFor(job)),
    };
  });
}
