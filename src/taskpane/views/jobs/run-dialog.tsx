import { Checkbox } from '@fluentui/react-components';
import { useState } from 'react';
import type { VariableOutline } from '../../../model/api/replies';
import { listOf } from '../../../model/problems';
import { usePane } from '../../context';
import { changedIn } from '../../parts/fields';
import { FormDialog } from '../../parts/form-dialog';
import { Failure, Notice } from '../../parts/messages';
import { editableText, TypedField } from '../variables/typed-field';
import type { Wish } from './starter';

interface Props {
  wish: Wish;
  variables: VariableOutline[];
  error: unknown;
  isBusy: boolean;
  onRun(wish: Wish): void;
  onClose(): void;
}

export function RunDialog({ wish, variables, error, isBusy, onRun, onClose }: Props) {
  const hasDependents = usePane().overview.jobs.some(({ upstreams }) => upstreams.some(({ job }) => job === wish.job));
  const current = Object.fromEntries(variables.map((variable) => [variable.name, editableText(variable)]));
  const [texts, setTexts] = useState(current);
  const [alone, setAlone] = useState(false);
  // An untouched value is no override, or the run could never move a watermark on.
  const overrides = changedIn(texts, current);
  const watermarks = variables.filter(({ keep }) => keep === 'success').map(({ name }) => name);
  const verb = wish.dryRun ? 'Dry run' : wish.resume ? 'Resume' : 'Run';
  return (
    <FormDialog
      title={`${verb} ${wish.job}`}
      verb={verb}
      isDisabled={isBusy}
      onSubmit={() => onRun({ ...wish, alone, variables: overrides })}
      onClose={onClose}
    >
      {variables.map((variable) => (
        <TypedField
          key={variable.name}
          variable={variable}
          label={variable.name}
          help={variable.fields?.description}
          value={texts[variable.name] ?? ''}
          onChange={(text) => setTexts({ ...texts, [variable.name]: text })}
        />
      ))}
      {hasDependents && !wish.dryRun && (
        <Checkbox
          label="Run the jobs that follow it"
          checked={!alone}
          onChange={(_, { checked }) => setAlone(!checked)}
        />
      )}
      {Object.keys(overrides).length > 0 && watermarks.length > 0 && !wish.dryRun && (
        <Notice intent="warning">A run with changed values does not move {listOf(watermarks, 'or')} on.</Notice>
      )}
      <Failure error={error} />
    </FormDialog>
  );
}
