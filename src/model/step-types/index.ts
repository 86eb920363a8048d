import * as z from 'zod/mini';
import { LOG_LEVELS } from '../events';
import type { Value } from '../value';
import { DATABASE_STEP_TYPES } from './databases';
import { choice, declareStep, type StepType, setting } from './declare';
import { FLOW_STEP_TYPES } from './flow';
import { SERVICE_STEP_TYPES } from './services';
import {
  appendingToWorkbook,
  columnList,
  effectOfMode,
  fileSettings,
  path,
  pathToRecords,
  readingSettings,
  reviewKey,
  rowsToWrite,
  storageConnection,
  WRITE_MODES,
  writingSettings,
} from './shared-settings';

export const STEP_TYPES = {
  read_sheet: declareStep(
    { help: 'Reads cells from this workbook or from others.' },
    {
      from: setting(z.optional(z.string()), {
        label: 'Cells',
        help: 'A sheet, a table, a defined name, `Sheet!A1:D9` or `Sheet!A2:O`. Blank is the first sheet with data.',
      }),
      workbook: setting(z.optional(path()), {
        label: 'Workbook',
        help: 'Another workbook, or a pattern such as `branches/*.xlsx`. Blank is this one.',
        place: 'path',
        file: 'reads',
      }),
      ...readingSettings,
    },
  ),

  read_file: declareStep(
    { help: 'Reads CSV, TSV, JSON, JSON Lines, Parquet or xlsx files, also inside .gz.' },
    {
      from: setting(path(), {
        label: 'File',
        help: 'A path, an `s3://` or `sftp://` address, or a pattern such as `exports/*.csv`. Several files are stacked by column name.',
        place: 'path',
        file: 'reads',
      }),
      ...fileSettings,
      path: pathToRecords,
      ...readingSettings,
      connection: storageConnection,
    },
  ),

  ...DATABASE_STEP_TYPES,

  write_sheet: declareStep(
    {
      help: 'Fills an Excel table, which is made if needed and resized in place.',
      effect: effectOfMode,
      review: ({ mode }, isGiven) => reviewKey(mode, isGiven('key')),
    },
    {
      to: setting(z.string(), { label: 'Target', help: 'A sheet, a table, or a top left cell such as `Report!B4`.' }),
      from: rowsToWrite,
      workbook: setting(z.optional(path()), {
        label: 'Workbook',
        help: 'Another workbook, which is made if needed. Blank is this one.',
        place: 'path',
        file: 'writes',
      }),
      ...writingSettings([...WRITE_MODES]),
      key: columnList(
        'Key',
        'The columns that tell one row from another: for `upsert`, and for your typed notes to follow.',
      ),
    },
  ),

  write_file: declareStep(
    {
      help: 'Writes a file in any format that read_file reads. It appears whole or not at all.',
      effect: effectOfMode,
      review({ mode, format, to = '' }) {
        if (mode === 'append' && (format ? format === 'xlsx' : /\.xls[xm]$/i.test(to))) throw appendingToWorkbook();
      },
    },
    {
      to: setting(path(), {
        label: 'File',
        help: 'A path, or an `s3://` or `sftp://` address. Missing folders are made.',
        place: 'path',
        file: 'writes',
      }),
      from: rowsToWrite,
      ...fileSettings,
      ...writingSettings(['replace', 'append']),
      connection: storageConnection,
    },
  ),

  set_variable: declareStep(
    {
      help: "Gives the variable named in step_name a value, which may come from another step's result.",
    },
    {
      code: setting(z.optional(z.string()), {
        label: 'Expression',
        help: 'A SQL expression or query that works out the value, in place of `var_value`.',
        place: 'expression',
      }),
      var_value: setting(z.optional(z.custom<Value>()), {
        label: 'Value',
        help: 'The value. It may hold tokens.',
        place: 'value',
      }),
      var_key: setting(z.optional(z.string()), {
        label: 'Key',
        help: 'Rows with one name and several keys form a block.',
      }),
    },
  ),

  log: declareStep(
    { help: "Writes a message to the run's log." },
    {
      code: setting(z.string(), { label: 'Message', help: 'Text, which may hold tokens.' }),
      level: choice(LOG_LEVELS, { label: 'Level', help: 'Blank is `info`. No level stops the run.' }),
    },
  ),

  ...SERVICE_STEP_TYPES,

  ...FLOW_STEP_TYPES,
};

export type StepTypeName = keyof typeof STEP_TYPES;
export type SettingsOf<Name extends StepTypeName> = z.output<(typeof STEP_TYPES)[Name]['settings']>;

export const STEP_TYPE_NAMES = Object.keys(STEP_TYPES) as StepTypeName[];

export const typeOf = ({ type }: { type: StepTypeName }): StepType => STEP_TYPES[type];

export const VARIABLE_PREFIX = 'var.';

const SCHEMAS = new Map(
  STEP_TYPE_NAMES.map((type) => [type, new Map(Object.entries(typeOf({ type }).settings.shape))]),
);

export const schemasOf = (type: StepTypeName) => SCHEMAS.get(type) as ReadonlyMap<string, z.ZodMiniType>;

export const SETTING_NAMES = [...new Set(STEP_TYPE_NAMES.flatMap((name) => [...schemasOf(name).keys()]))];
