import { Switch } from '@fluentui/react-components';
import { useState } from 'react';
import { parseName } from '../../../model/keywords';
import { Fault } from '../../../model/problems';
import { COLUMNS } from '../../../model/sheets/columns';
import { useAction } from '../../companion/queries';
import { usePane } from '../../context';
import { useNavigation } from '../../navigation';
import { changedIn, TextField } from '../../parts/fields';
import { FormPage } from '../../parts/form-page';

const LABELS = { description: 'Description', folder: 'Folder', tags: 'Tags', after: 'Runs after', timeout: 'Timeout' };

/** A new job is written together with its first step, since it is nothing without one. */
export function JobForm({ name }: { name: string | undefined }) {
  const { client, overview } = usePane();
  const { back, replace } = useNavigation();
  const job = overview.jobs.find((each) => each.name === name);
  const [was] = useState<Record<string, string>>(job?.fields ?? {});
  const [fields, setFields] = useState(was);
  const [newName, setNewName] = useState('');
  const [isEnabled, setEnabled] = useState(job?.isEnabled ?? true);
  const save = useAction('definitions', async () => {
    if (name !== undefined) return client.post(['edits'], { kind: 'job', job: name, fields: changedIn(fields, was) });
    const wanted = parseName(newName);
    if (overview.jobs.some((each) => each.name === wanted))
      throw new Fault(`there already is a job "${wanted}". Choose another name.`);
    return replace({ is: 'step', job: wanted, newJob: fields });
  });
  return (
    <FormPage
      title={name === undefined ? 'New job' : 'Job settings'}
      subtitle={name}
      submitLabel={name === undefined ? 'Next: its first step' : 'Save'}
      canSubmit={!save.isPending}
      error={save.error}
      onSubmit={() => save.mutate(undefined, { onSuccess: name === undefined ? undefined : back })}
    >
      {name === undefined && (
        <TextField label="Name" help="Letters, digits and _." isRequired value={newName} onChange={setNewName} />
      )}
      {(Object.keys(LABELS) as (keyof typeof LABELS)[]).map((key) => (
        <TextField
          key={key}
          label={LABELS[key]}
          help={COLUMNS.Jobs[key].hint}
          value={fields[key] ?? ''}
          onChange={(text) => setFields({ ...fields, [key]: text })}
        />
      ))}
      <Switch
        label="Enabled"
        checked={isEnabled}
        onChange={(_, { checked }) => {
          setEnabled(checked);
          setFields({ ...fields, enabled: checked ? '' : 'no' });
        }}
      />
    </FormPage>
  );
}
