import { Button } from '@fluentui/react-components';
import { useState } from 'react';
import type { VariableFields, VariableOutline } from '../../../model/api/replies';
import { listOf } from '../../../model/problems';
import { COLUMNS, type ColumnInfo } from '../../../model/sheets/columns';
import { refresh, useAction, useVariables } from '../../companion/queries';
import { usePane } from '../../context';
import { useNavigation } from '../../navigation';
import { ChoiceField, changedIn, TextField } from '../../parts/fields';
import { FormPage } from '../../parts/form-page';
import { ArrowResetRegular } from '../../parts/icons';
import { CellLink, Failure, ProblemBars } from '../../parts/messages';
import { Empty, Page } from '../../parts/page';
import { editableText, TypedField } from './typed-field';
import { currentText, lastUseText } from './variables';

const FIELDS: Record<keyof VariableFields, { label: string; blank?: string; help?: string }> = {
  step_name: { label: 'Name', help: 'Renaming it updates every reference.' },
  'details.var_value': { label: 'Value in the cell' },
  type: { label: 'Type', blank: "The cell's own" },
  keep: { label: 'Keep', blank: 'Start each run from the cell' },
  job: { label: 'Job', blank: 'Every job', help: '' },
  variable_scope: { label: 'Scope', blank: 'Default (job)' },
  'details.var_key': { label: 'Key' },
  description: { label: 'Description', help: '' },
};

/** Sets or drops the value that the next run starts from, and leaves the cell alone. */
function KeptValue({ variable }: { variable: VariableOutline }) {
  const { client } = usePane();
  const [text, setText] = useState(editableText(variable));
  const keep = useAction('definitions', (value: string | undefined) =>
    client.post(['kept'], { job: variable.job ?? undefined, name: variable.name, value }),
  );
  const isKept = variable.source === 'kept';
  return (
    <div className="flow panel">
      <TypedField
        variable={variable}
        label="Current value"
        help={
          isKept ? 'The next run starts from this. Editing the cell drops it.' : 'The next run starts from the cell.'
        }
        value={text}
        onChange={setText}
      />
      <div className="toolbar">
        <Button size="small" disabledFocusable={text === editableText(variable)} onClick={() => keep.mutate(text)}>
          Keep this value
        </Button>
        <Button
          size="small"
          icon={<ArrowResetRegular />}
          disabledFocusable={!isKept}
          onClick={() => keep.mutate(undefined)}
        >
          Reset
        </Button>
      </div>
      <Failure error={keep.error} />
    </div>
  );
}

/** How the variable stands now: its problems, its value and its uses. */
function Current({ variable }: { variable: VariableOutline }) {
  const { overview } = usePane();
  const row = (cell: string | null) => cell?.replace(/![A-Z]+/, '!');
  return (
    <>
      <ProblemBars problems={overview.problems.filter(({ cell }) => row(cell) === row(variable.cell))} />
      {variable.keep === 'no' ? (
        <p className="message">
          Current value: <b>{currentText(variable)}</b>
        </p>
      ) : (
        <KeptValue key={currentText(variable)} variable={variable} />
      )}
      <p className="quiet">
        {lastUseText(variable)}.{' '}
        {variable.usedBy.length > 0 &&
          `Used by ${listOf(
            variable.usedBy.map(({ job, step }) => `${job} › ${step}`),
            'and',
            6,
          )}.`}
      </p>
    </>
  );
}

function Form({ variable }: { variable: VariableOutline | undefined }) {
  const { client, overview } = usePane();
  const { back } = useNavigation();
  const was: Record<string, string> = variable?.fields ?? {};
  const [edits, setEdits] = useState<Record<string, string>>({});
  const changes = changedIn({ ...was, ...edits }, was);
  const save = useAction(undefined, () =>
    client.post(['edits'], {
      kind: 'variable',
      fields: changes,
      was: variable && { cell: variable.cell, name: was.step_name },
    }),
  );
  const field = (key: keyof VariableFields) => {
    const column: ColumnInfo = COLUMNS.Variables[key];
    const { label, blank, help = column.hint } = FIELDS[key];
    const choices = key === 'job' ? overview.jobs.map(({ name }) => name) : column.choices;
    const props = {
      label,
      help: key === 'step_name' && !variable ? 'Letters, digits and _. Steps use it as `${NAME}`.' : help,
      value: edits[key] ?? was[key] ?? '',
      onChange: (text: string) => setEdits({ ...edits, [key]: text }),
    };
    if (choices) return <ChoiceField key={key} {...props} choices={choices} blank={blank} />;
    return <TextField key={key} {...props} isRequired={key === 'step_name'} isCode={key === 'details.var_value'} />;
  };
  const head = {
    title: variable?.name ?? 'New variable',
    subtitle: variable?.cell && <CellLink cell={variable.cell} />,
  };
  const lead = variable && <Current variable={variable} />;
  if (variable?.fields === null) return <Page {...head}>{lead}</Page>;
  const onSuccess = () => {
    back?.();
    void refresh('definitions');
  };
  return (
    <FormPage
      {...head}
      lead={lead}
      canSubmit={!save.isPending && Object.keys(changes).length > 0}
      error={save.error}
      onSubmit={() => save.mutate(undefined, { onSuccess })}
    >
      {(Object.keys(FIELDS) as (keyof VariableFields)[]).map(field)}
    </FormPage>
  );
}

export function VariableForm({ wanted }: { wanted: { job: string | null; name: string } | undefined }) {
  const { data, error } = useVariables();
  const variable = data?.find(({ job, name }) => job === wanted?.job && name === wanted?.name);
  if (variable || !wanted) return <Form variable={variable} />;
  return (
    <Page title={wanted.name}>
      <Failure error={error} />
      {data && <Empty title="This variable is no longer in the workbook" />}
    </Page>
  );
}
