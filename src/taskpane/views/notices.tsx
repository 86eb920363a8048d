import { Button, Field, Input, ProgressBar } from '@fluentui/react-components';
import { count } from '../../model/problems';
import { signIn } from '../companion/client';
import { useExcel } from '../excel-events';
import { Notice } from '../parts/messages';
import { Empty } from '../parts/page';

export const CompanionGone = () => (
  <Notice intent="error" role="alert" title="The companion is not running.">
    Start it with <code>run-workbook serve</code>. This page then reconnects by itself.
  </Notice>
);

export function SignIn({ isInExcel }: { isInExcel?: boolean }) {
  if (isInExcel)
    return (
      <main>
        <Empty title="The companion does not know this pane" level={1}>
          Run <code>run-workbook install</code> again, and restart Excel.
        </Empty>
      </main>
    );
  return (
    <main>
      <Empty title="This page needs your token" level={1}>
        Open the link that <code>run-workbook serve</code> printed, or paste the token from the file that it named.
      </Empty>
      <form className="flow narrow" action={(form) => signIn(String(form.get('token')))}>
        <Field label="Token" required>
          <Input name="token" type="password" autoComplete="off" />
        </Field>
        <Button type="submit" appearance="primary">
          Continue
        </Button>
      </form>
    </main>
  );
}

export function ExcelNotices() {
  const isWaiting = useExcel('isWaitingForCellEdit');
  const writing = useExcel('writing');
  return (
    <>
      {isWaiting && (
        <Notice intent="warning" role="status" title="A cell is being edited.">
          Press Enter or Esc in Excel, and the pane goes on.
        </Notice>
      )}
      {writing && (
        <Field
          validationState="none"
          validationMessage={`Writing to ${writing.sheet}: ${writing.done.toLocaleString('en')} of ${count(writing.total, 'row')}`}
        >
          <ProgressBar
            aria-label={`Writing to ${writing.sheet}`}
            thickness="large"
            value={writing.done}
            max={Math.max(1, writing.total)}
          />
        </Field>
      )}
    </>
  );
}
