import { Accordion, AccordionHeader, AccordionItem, AccordionPanel } from '@fluentui/react-components';
import { Fragment, type ReactNode, useState } from 'react';
import type { DraftProblem, JobOutline } from '../../../model/api/replies';
import type { StepDraft } from '../../../model/edits';
import { COLUMNS, type ColumnInfo } from '../../../model/sheets/columns';
import { STEP_TYPE_NAMES, type StepTypeName, schemasOf, typeOf, VARIABLE_PREFIX } from '../../../model/step-types';
import { infoOf, isRequired, type Place } from '../../../model/step-types/declare';
import { useVariables } from '../../companion/queries';
import { usePane } from '../../context';
import { ChoiceField, TextField } from '../../parts/fields';
import { ProblemBars } from '../../parts/messages';
import type { Language } from './code-editor';
import { CodeField } from './code-field';
import { useVocabulary } from './vocabulary';

const LANGUAGES: Partial<Record<Place, Language>> = {
  query: 'sql',
  expression: 'sql',
  script: 'javascript',
  database_script: 'javascript',
};
const MAIN_SETTINGS = ['from', 'to', 'subject', 'code', 'var_value'];
const ON_SEVERAL_LINES = ['code', 'headers', 'body'];

const FLOW_COLUMNS = {
  depends_on: 'Waits for',
  if: 'Only if',
  inside: 'Inside',
  enabled: 'Enabled',
  retries: 'Retries',
  retry_delay: 'Pause before a retry',
  timeout: 'Timeout',
  on_error: 'On error',
};
const VARIABLE_COLUMNS = { type: 'Type of the value', variable_scope: 'Scope', keep: 'Keep' };
const COLUMN_LABELS = { ...FLOW_COLUMNS, ...VARIABLE_COLUMNS, description: 'Description' };
type ColumnKey = keyof typeof COLUMN_LABELS;

/** As in `Set date_order: dmy` or `set encoding`. */
const settingsAdvisedIn = (message = ''): string[] =>
  [...message.matchAll(/\b[Ss]et (\w+)|\b(\w+): /g)].map(([, set, keyed]) => set ?? keyed ?? '');

interface Props {
  jobName: string;
  job: JobOutline | undefined;
  draft: StepDraft;
  problems: DraftProblem[];
  isNew: boolean;
  /** The step's latest error. A setting that it advises is brought into view. */
  failure: string | undefined;
  onChange(draft: StepDraft): void;
  /** Stands below the setting that names a server. */
  connectionTest: ReactNode;
}

/** A step's form, made from its type's declaration. */
export function StepFields({ jobName, job, draft, problems, isNew, failure, onChange, connectionTest }: Props) {
  const { jobs } = usePane().overview;
  const vocabulary = useVocabulary(jobName, job, draft);
  const variables = useVariables().data ?? [];
  const isKnown = STEP_TYPE_NAMES.includes(draft.type);
  const schemas = isKnown ? schemasOf(draft.type) : new Map<string, never>();
  // A field does not move to another section while it is being filled in.
  const [filled, setFilled] = useState([...Object.keys(draft.settings), ...Object.keys(draft.columns)]);
  const advised = settingsAdvisedIn(failure).filter((key) => schemas.has(key) && !filled.includes(key));
  if (advised.length > 0) setFilled([...filled, ...advised]);
  const blocks = (job?.steps ?? []).flatMap(({ draft: other }) =>
    other.name !== draft.name && typeOf(other)?.block ? other.name : [],
  );
  const placed = new Set<DraftProblem>();
  const problemIn = (column: string, isInView = true) => {
    const problem = problems.find((each) => each.column === column);
    if (problem && isInView) placed.add(problem);
    return problem;
  };

  const setting = (key: string, isInView?: boolean) => {
    const schema = schemas.get(key);
    const { label = key, help, place = 'text', choices } = schema ? infoOf(schema) : {};
    const value = draft.settings[key] ?? '';
    const problem = problemIn(`details.${key}`, isInView);
    const mustBeFilled = schema && isRequired(schema);
    const props = {
      label,
      help,
      isRequired: mustBeFilled,
      // It is no mistake not to have got to a field yet.
      problem: isNew && mustBeFilled && value === '' ? undefined : problem,
      value,
      onChange: (text: string) => onChange({ ...draft, settings: { ...draft.settings, [key]: text } }),
    };
    if (key === 'connection')
      return (
        <Fragment key={key}>
          <TextField {...props} />
          {(props.value !== '' || /^(s3|sftp):/im.test(`${draft.settings.from}\n${draft.settings.to}`)) &&
            connectionTest}
        </Fragment>
      );
    if (ON_SEVERAL_LINES.includes(key))
      return <CodeField key={key} {...props} language={LANGUAGES[place] ?? 'text'} vocabulary={vocabulary} />;
    if (place === 'rows')
      return (
        <ChoiceField
          key={key}
          {...props}
          choices={vocabulary.tokens.flatMap(({ kind, text }) => (kind === 'result' ? text : []))}
        />
      );
    if (key === 'from' && draft.type === 'run_job')
      return <ChoiceField key={key} {...props} choices={jobs.flatMap(({ name }) => (name === jobName ? [] : name))} />;
    return choices ? <ChoiceField key={key} {...props} choices={choices} /> : <TextField key={key} {...props} />;
  };
  const column = (key: ColumnKey, isInView?: boolean) => {
    const { hint, choices: listed }: ColumnInfo = COLUMNS.Steps[key];
    const choices = key === 'inside' ? blocks : listed;
    const props = {
      label: COLUMN_LABELS[key],
      help: key === 'description' ? undefined : hint,
      problem: problemIn(key, isInView),
      value: draft.columns[key] ?? '',
      onChange: (text: string) => onChange({ ...draft, columns: { ...draft.columns, [key]: text } }),
    };
    return choices ? (
      <ChoiceField key={key} {...props} choices={choices} />
    ) : (
      <TextField key={key} {...props} isCode={key === 'if'} />
    );
  };

  const overrides =
    isKnown && typeOf(draft).takesVariables
      ? variables.flatMap((each) => (each.job === draft.settings.from ? VARIABLE_PREFIX + each.name : []))
      : [];
  const keys = [...new Set([...schemas.keys(), ...overrides, ...Object.keys(draft.settings)])];
  const isNeeded = (key: string) => {
    const schema = schemas.get(key);
    return schema !== undefined && (isRequired(schema) || (key === 'connection' && draft.type === 'sql'));
  };
  const mainKeys = [
    ...MAIN_SETTINGS.filter((key) => keys.includes(key)),
    ...keys.filter((key) => !MAIN_SETTINGS.includes(key) && (filled.includes(key) || isNeeded(key))),
  ];
  const otherKeys = keys.filter((key) => !mainKeys.includes(key));
  const columns = Object.keys({
    ...(draft.type === 'set_variable' && VARIABLE_COLUMNS),
    ...FLOW_COLUMNS,
  }) as ColumnKey[];
  const mainColumns = (Object.keys(COLUMN_LABELS) as ColumnKey[]).filter(
    (key) => key === 'description' || filled.includes(key) || (key === 'inside' && blocks.length > 0),
  );
  const changeType = (type: StepTypeName) => {
    const settings = Object.entries(draft.settings).filter(([key]) => schemasOf(type).has(key));
    onChange({ ...draft, type, settings: Object.fromEntries(settings) });
  };
  const fields = (
    <>
      <TextField
        label="Name"
        isRequired
        problem={problemIn('step_name')}
        value={draft.name}
        onChange={(name) => onChange({ ...draft, name })}
      />
      <ChoiceField
        label="Type"
        help={isKnown ? typeOf(draft).help : undefined}
        choices={STEP_TYPE_NAMES}
        blank={null}
        problem={problemIn('step')}
        value={draft.type}
        onChange={(type) => changeType(type as StepTypeName)}
      />
      {mainKeys.map((key) => setting(key))}
      {mainColumns.map((key) => column(key))}
    </>
  );
  return (
    <>
      {fields}
      <ProblemBars problems={problems.filter((problem) => !placed.has(problem))} />
      <Accordion multiple collapsible className="sections">
        {otherKeys.length > 0 && (
          <AccordionItem value="settings">
            <AccordionHeader>More settings</AccordionHeader>
            <AccordionPanel className="flow">{otherKeys.map((key) => setting(key, false))}</AccordionPanel>
          </AccordionItem>
        )}
        <AccordionItem value="flow">
          <AccordionHeader>When and how it runs</AccordionHeader>
          <AccordionPanel className="flow">
            {columns.filter((key) => !mainColumns.includes(key)).map((key) => column(key, false))}
          </AccordionPanel>
        </AccordionItem>
      </Accordion>
    </>
  );
}
