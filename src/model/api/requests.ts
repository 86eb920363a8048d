import * as z from 'zod/mini';
import { STEP_TYPE_NAMES } from '../step-types';

const text = z.optional(z.string());
const flag = z.optional(z.boolean());
const texts = z.record(z.string(), z.string());

const draft = z.strictObject({ name: z.string(), type: z.string(), settings: texts, columns: texts });

/** Only what differs from `was` is written, so an edit made in the sheet meanwhile is kept. */
const stepChange = z.strictObject({
  job: z.string(),
  draft: z.extend(draft, { type: z.enum(STEP_TYPE_NAMES) }),
  was: z.optional(z.strictObject({ row: z.int(), draft })),
});

export const editRequest = z.discriminatedUnion('kind', [
  z.extend(stepChange, { kind: z.literal('step') }),
  z.strictObject({ kind: z.literal('job'), job: z.string(), fields: texts }),
  z.strictObject({
    kind: z.literal('variable'),
    was: z.optional(z.strictObject({ cell: z.string(), name: z.string() })),
    fields: texts,
  }),
  z.strictObject({
    kind: z.literal('schedule'),
    was: z.optional(z.strictObject({ row: z.int(), name: z.string() })),
    fields: texts,
  }),
]);

export const setupRequest = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('blank') }),
  z.strictObject({ kind: z.literal('example'), name: z.string() }),
  z.strictObject({ kind: z.literal('table'), from: z.string() }),
]);

export const runRequest = z.strictObject({
  job: text,
  variables: z.optional(z.record(z.string(), z.unknown())),
  inputs: z.optional(z.record(z.string(), z.array(z.record(z.string(), z.unknown())))),
  schedule: text,
  at: text,
  to: text,
  only: text,
  from: text,
  resume: flag,
  inDoubt: z.optional(z.enum(['repeat', 'skip'])),
  alone: flag,
  dryRun: flag,
});

export const backfillRequest = z.strictObject({
  schedule: z.string(),
  since: z.string(),
  until: z.string(),
  alone: flag,
});
export const servedRequest = z.strictObject({ isServed: z.boolean() });
export const draftRequest = stepChange;
export const keptRequest = z.strictObject({ job: text, name: z.string(), value: text });
export const attachRequest = z.strictObject({ location: z.string() });
export const linkRequest = z.strictObject({ path: z.string() });
export const answerRequest = z.strictObject({ answer: text, fault: text, cell: text });

export type StepChange = z.output<typeof stepChange>;
export type EditRequest = z.output<typeof editRequest>;
export type SetupRequest = z.output<typeof setupRequest>;
export type RunRequest = z.output<typeof runRequest>;
