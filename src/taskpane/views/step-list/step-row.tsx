import { MenuDivider, MenuItem } from '@fluentui/react-components';
import type { Reason } from '../../../model/plan/plan';
import { usePane } from '../../context';
import { stepView, useNavigation } from '../../navigation';
import { ArrowDownRegular, ArrowUpRegular, PlayCircleRegular, TableEditRegular, TableRegular } from '../../parts/icons';
import { problemIn } from '../../parts/messages';
import { MoreMenu, Row } from '../../parts/page';
import { changesText, dotted, StatusIcon, stepFigures } from '../../parts/status';
import { sentence, withoutStepName } from '../../parts/wording';
import type { Wish } from '../jobs/starter';
import type { StepFacts } from './step-facts';

export const WAIT_WORDS: Record<Reason, [verb: string, why: string]> = {
  result: ['Uses', 'from its code'],
  variable: ['Reads what is set by', 'from its code'],
  stated: ['After', 'stated'],
  'row order': ['After', 'row order'],
};

interface Props {
  step: StepFacts;
  isCurrent: boolean;
  /** The run whose result is to be shown, if not the latest real one. */
  resultRun: string | undefined;
  start: ((wish: Wish) => void) | undefined;
}

export function StepRow({ step, isCurrent, resultRun, start }: Props) {
  const { showCell } = usePane();
  const { open } = useNavigation();
  const { job, draft, report, status, problems, blocks, waits } = step;
  const { from = '', to } = draft.settings;
  // A step inside a block runs only with that block.
  const runner = (blocks.at(-1) ?? step).draft.name;
  const runItem = (extent: 'to' | 'only' | 'from', icon: React.ReactElement, subText: string) => (
    <MenuItem
      icon={icon}
      subText={subText}
      disabled={!start || step.position === null}
      onClick={() => start?.({ job, [extent]: runner })}
    >
      Run {extent} {runner === draft.name ? 'this step' : runner}
    </MenuItem>
  );
  const tools = (
    <MoreMenu label={`Actions for ${draft.name}`}>
      <MenuItem
        icon={<TableRegular />}
        onClick={() => open({ is: 'result', job, step: draft.name, run: report?.rows == null ? undefined : resultRun })}
      >
        See its result
      </MenuItem>
      <MenuDivider />
      {runItem('to', <ArrowUpRegular />, 'With all that it depends on')}
      {runItem('only', <PlayCircleRegular />, 'On earlier results')}
      {runItem('from', <ArrowDownRegular />, 'With all that depend on it')}
      {showCell && <MenuDivider />}
      {showCell && (
        <MenuItem icon={<TableEditRegular />} onClick={() => showCell(step.cell)}>
          Show in the sheet
        </MenuItem>
      )}
    </MoreMenu>
  );
  const error =
    problems.find(({ severity }) => severity === 'error') ?? (step.ownError ? problemIn(step.ownError) : undefined);
  return (
    <Row
      icon={<StatusIcon status={status} />}
      title={draft.name || 'No name'}
      note={report && stepFigures(report)}
      tools={tools}
      depth={blocks.length}
      isCurrent={isCurrent}
      onOpen={() => open(stepView(step))}
    >
      <span className="quiet ellipsis">
        {dotted(draft.type, to ? `to ${to}` : !from.startsWith('${step_') && from)}
      </span>{' '}
      {draft.columns.description && <span className="small clamped">{draft.columns.description} </span>}
      {Object.entries(WAIT_WORDS).map(([reason, [verb, why]]) => {
        const names = waits.flatMap((wait) => (wait.reason === reason ? wait.step.draft.name : []));
        return (
          names.length > 0 && (
            <span key={reason} className="quiet">
              {verb} <span className="named">{names.join(', ')}</span> ({why}){' '}
            </span>
          )
        );
      })}
      {report?.changes && <span className="named small">{changesText(report)}</span>}
      {error && <span className="error clamped">{sentence(withoutStepName(error.message, draft.name))}</span>}
    </Row>
  );
}
