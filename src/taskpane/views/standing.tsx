import { Button, Field, Input, MessageBar, MessageBarBody, MessageBarTitle } from '@fluentui/react-components';
import type { Reach } from '../../model/reach';
import { useAction } from '../companion/queries';
import { usePane } from '../context';
import { ShieldCheckmarkRegular } from '../parts/icons';
import { Failure, Notice } from '../parts/messages';

const REACH_LABELS: Record<keyof Reach, string> = {
  reads: 'Reads',
  writes: 'Writes',
  hosts: 'Connects to',
  programs: 'Runs',
  environment: 'Environment',
};

function Untrusted() {
  const { client, overview } = usePane();
  const trust = useAction('definitions', () => client.post(['trust']));
  const kinds = (Object.keys(REACH_LABELS) as (keyof Reach)[]).filter((kind) => overview.reach[kind].length > 0);
  return (
    <MessageBar intent="warning" layout="multiline">
      <MessageBarBody className="flow">
        <div>
          <MessageBarTitle>This workbook is not trusted yet.</MessageBarTitle> Its jobs are programs: they can read and
          change any file that you can.
        </div>
        {kinds.length > 0 && (
          <dl className="facts">
            {kinds.map((kind) => (
              <div key={kind}>
                <dt>{REACH_LABELS[kind]}</dt>
                <dd>{overview.reach[kind].join('\n')}</dd>
              </div>
            ))}
          </dl>
        )}
        <div>
          <Button
            size="small"
            icon={<ShieldCheckmarkRegular />}
            disabled={trust.isPending}
            onClick={() => trust.mutate()}
          >
            Trust this workbook
          </Button>
        </div>
        <Failure error={trust.error} />
      </MessageBarBody>
    </MessageBar>
  );
}

function Unlinked() {
  const { client } = usePane();
  const link = useAction('definitions', (path: string) => client.post(['link'], { path }));
  return (
    <MessageBar intent="info" layout="multiline">
      <MessageBarBody className="flow">
        <div>
          <MessageBarTitle>This workbook is in OneDrive or SharePoint.</MessageBarTitle> To run its jobs, say once where
          its synced copy is. Their paths start at that folder.
        </div>
        <form
          className="flow"
          onSubmit={(event) => {
            event.preventDefault();
            link.mutate(String(new FormData(event.currentTarget).get('path')));
          }}
        >
          <Field label="Path on this computer" size="small" required>
            <Input name="path" spellCheck={false} />
          </Field>
          <div>
            <Button type="submit" size="small">
              Link
            </Button>
          </div>
        </form>
        <Failure error={link.error} />
      </MessageBarBody>
    </MessageBar>
  );
}

/** What keeps the workbook from running, if anything does. */
export function Standing() {
  const { standing, hasDefinitions } = usePane().overview;
  if (standing === 'unlinked') return <Unlinked />;
  if (standing === 'untrusted' && hasDefinitions) return <Untrusted />;
  if (standing !== 'unsaved') return null;
  return (
    <Notice intent="info" title="Save the workbook to run its jobs.">
      Their paths start at its folder, and their history belongs to its file.
    </Notice>
  );
}
