export { applyEdit, holdsFormula, refuseOutdated } from './apply-edit';
export { type CellLook, heightOfLines, LAST_CHOICE_ROW, sheetLook } from './look';
export { saveJob, saveVariable } from './save-rows';
export { saveSchedule } from './save-schedule';
export type { CellEdit, SheetEdit, SheetTemplate, TemplateColumn } from './sheet-edit';
export { type StepDraft, type StepRow, saveStep, stepRows } from './step-drafts';
export { kindOf, sheetTemplate, templateColumn, wrappedLines } from './template';
