import { Button, Menu, MenuButton, MenuItem, MenuList, MenuPopover, MenuTrigger } from '@fluentui/react-components';
import { useQuery } from '@tanstack/react-query';
import { cellName } from '../../../model/address';
import type { LatestResults } from '../../../model/api/replies';
import { replyOptions, useAction, useRun } from '../../companion/queries';
import { usePane } from '../../context';
import { ArrowDownloadRegular, TableAddRegular } from '../../parts/icons';
import { Failure, Notice } from '../../parts/messages';
import { Empty, Page } from '../../parts/page';
import { dotted, moment } from '../../parts/status';
import { Preview, type ResultRef } from './preview';

const FORMATS = { csv: 'CSV', json: 'JSON', parquet: 'Parquet' };

/** Without it, Excel reads UTF-8 as some other encoding. */
const BYTE_ORDER_MARK = '\ufeff';

function StoredResult({ job, step, run }: ResultRef) {
  const { client, showCell } = usePane();
  const report = useRun(run).data;
  const hasFailed = report?.steps.some(
    ({ name, type, status }) => name === step && type === 'check' && status === 'failed',
  );
  const path = ['results', job, step];
  const toSheet = useAction(undefined, async () => {
    const { sheet } = await client.post<{ sheet: string }>([...path, 'sheet'], {}, { query: { run } });
    showCell?.(cellName(sheet, 1, 1));
    return sheet;
  });
  const download = useAction(undefined, async (format: string) => {
    const bytes = await (await client.send(path, { query: { run, format } })).blob();
    const href = URL.createObjectURL(new Blob(format === 'csv' ? [BYTE_ORDER_MARK, bytes] : [bytes]));
    Object.assign(document.createElement('a'), { href, download: `${step}.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
  const footer = (
    <>
      <Failure error={toSheet.error ?? download.error} />
      {toSheet.data && (
        <Notice intent="success" role="status">
          The rows are in the new sheet {toSheet.data}.
        </Notice>
      )}
      <Button icon={<TableAddRegular />} disabledFocusable={toSheet.isPending} onClick={() => toSheet.mutate()}>
        To new sheet
      </Button>
      <Menu>
        <MenuTrigger disableButtonEnhancement>
          <MenuButton icon={<ArrowDownloadRegular />} menuIcon={null} disabledFocusable={download.isPending}>
            Download
          </MenuButton>
        </MenuTrigger>
        <MenuPopover>
          <MenuList>
            {Object.entries(FORMATS).map(([format, label]) => (
              <MenuItem key={format} onClick={() => download.mutate(format)}>
                {label}
              </MenuItem>
            ))}
          </MenuList>
        </MenuPopover>
      </Menu>
    </>
  );
  return (
    <Page
      title={`Result of ${step}`}
      subtitle={dotted(job, report?.kind === 'dry' && 'dry run', report && moment(report.started))}
      footer={footer}
    >
      {hasFailed && <Notice intent="warning">These are the rows that failed the check.</Notice>}
      <Preview job={job} step={step} run={run} />
    </Page>
  );
}

/** With no run given, it follows the step's latest result. */
export function ResultPage({ job, step, run: given }: Omit<ResultRef, 'run'> & { run?: string }) {
  const latest = useQuery({
    ...replyOptions<LatestResults>(usePane().client, ['runs'], ['results', job]),
    enabled: !given,
  });
  const run = given ?? latest.data?.results.find((each) => each.step === step)?.run;
  if (run) return <StoredResult key={run} job={job} step={step} run={run} />;
  return (
    <Page title={`Result of ${step}`} subtitle={job}>
      <Failure error={latest.error} />
      {latest.data && <Empty title="No result yet">Run the job, or choose Run to on this step.</Empty>}
    </Page>
  );
}
