import { Button, MessageBar, MessageBarBody } from '@fluentui/react-components';
import type { ConnectionTest as Test } from '../../../model/api/replies';
import type { StepChange } from '../../../model/api/requests';
import { useAction } from '../../companion/queries';
import { usePane } from '../../context';
import { PlugConnectedRegular } from '../../parts/icons';
import { Failure } from '../../parts/messages';
import { sentence } from '../../parts/wording';

const INTENTS = { ok: 'success', fault: 'error', unknown: 'info' } as const;

/** Tries the connection as it stands in the form. */
export function ConnectionTest({ change }: { change: StepChange }) {
  const { client, connection, overview } = usePane();
  const test = useAction(undefined, async () => {
    await connection.tellLocation();
    return client.post<{ tests: Test[] }>(['drafts', 'connect'], change);
  });
  return (
    <div className="flow close">
      <div>
        <Button
          size="small"
          icon={<PlugConnectedRegular />}
          disabledFocusable={test.isPending || overview.standing !== 'ready'}
          onClick={() => test.mutate()}
        >
          {test.isPending ? 'Connecting…' : 'Test connection'}
        </Button>
      </div>
      <Failure error={test.error} />
      {test.data?.tests.map(({ status, message }) => (
        <MessageBar key={message} intent={INTENTS[status]} layout="multiline" role="status">
          <MessageBarBody className="message">{sentence(message)}</MessageBarBody>
        </MessageBar>
      ))}
    </div>
  );
}
