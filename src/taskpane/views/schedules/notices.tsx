import {
  Button,
  Link,
  MessageBar,
  MessageBarActions,
  MessageBarBody,
  MessageBarTitle,
} from '@fluentui/react-components';
import { listOf } from '../../../model/problems';
import { useAction, useSchedules } from '../../companion/queries';
import { usePane } from '../../context';
import { Failure, Notice } from '../../parts/messages';

export function UnsavedNotice() {
  const { standing } = usePane().overview;
  const { data } = useSchedules();
  if (!data || data.isSaved || standing !== 'ready' || (data.schedules.length === 0 && !data.isServed)) return null;
  return (
    <Notice intent="info" role="status">
      Schedules run the saved file, which differs from this one. Save the workbook.
    </Notice>
  );
}

/** Whether the companion runs this workbook's schedules. A copy that came by mail must not start running by being opened. */
export function ServedNotice() {
  const { client, overview } = usePane();
  const { data } = useSchedules();
  const serve = useAction('saved', (isServed: boolean) => client.post(['served'], { isServed }, { method: 'PUT' }));
  if (!data || data.schedules.length === 0 || overview.standing !== 'ready') return null;
  const { isServed, servedIn } = data;
  const elsewhere = listOf(
    servedIn.map((env) => env || 'the default environment'),
    'and',
  );
  if (isServed === null && !elsewhere)
    return (
      <MessageBar intent="warning" layout="multiline">
        <MessageBarBody>
          <MessageBarTitle>The companion does not run these schedules yet.</MessageBarTitle> If another computer runs
          them, leave it so.
          <Failure error={serve.error} />
        </MessageBarBody>
        <MessageBarActions>
          <Button size="small" appearance="primary" onClick={() => serve.mutate(true)}>
            Run them here
          </Button>
          <Button size="small" onClick={() => serve.mutate(false)}>
            Not here
          </Button>
        </MessageBarActions>
      </MessageBar>
    );
  return (
    <div className="quiet">
      {isServed
        ? 'The companion runs these, also while Excel is closed.'
        : `The companion ${elsewhere ? `runs these only in ${elsewhere}` : 'does not run these'}.`}{' '}
      <Link inline className="small" onClick={() => serve.mutate(!isServed)}>
        {isServed ? 'Stop running them' : 'Run them here'}
      </Link>
      <Failure error={serve.error} />
    </div>
  );
}
