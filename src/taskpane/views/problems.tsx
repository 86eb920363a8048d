import { parseRange } from '../../model/address';
import { count, type Problem } from '../../model/problems';
import { usePane } from '../context';
import { stepAt, stepView, useNavigation } from '../navigation';
import { ErrorCircleFilled, WarningFilled } from '../parts/icons';
import { distinct } from '../parts/messages';
import { Empty, Page, Row } from '../parts/page';
import { dotted } from '../parts/status';
import { sentence } from '../parts/wording';

const MOST_SHOWN = 200;

export function Problems() {
  const { overview, showCell } = usePane();
  const { open } = useNavigation();
  const problems = distinct(overview.problems);
  const tally = (severity: Problem['severity']) => {
    const number = problems.filter((problem) => problem.severity === severity).length;
    return number > 0 && count(number, severity);
  };
  return (
    <Page title="Problems" subtitle={dotted(tally('error'), tally('warning'))}>
      {problems.length === 0 && <Empty title="No problems">The sheets are checked each time they change.</Empty>}
      <ul className="rows">
        {problems.slice(0, MOST_SHOWN).map(({ cell, severity, message }) => {
          const range = parseRange(cell ?? '');
          const step = range && stepAt(overview, range.sheet, range.area.top);
          const icon = (
            <span className="status" data-tone={severity === 'error' ? 'bad' : 'odd'} role="img" aria-label={severity}>
              {severity === 'error' ? <ErrorCircleFilled /> : <WarningFilled />}
            </span>
          );
          const onOpen = cell && showCell ? () => showCell(cell) : step && (() => open(stepView(step)));
          return (
            <Row
              key={cell + message}
              icon={icon}
              title={cell ?? 'Workbook'}
              note={step && `${step.job} › ${step.draft.name}`}
              onOpen={onOpen}
            >
              <span className="message">{sentence(message)}</span>
            </Row>
          );
        })}
      </ul>
      {problems.length > MOST_SHOWN && (
        <p className="quiet">And {count(problems.length - MOST_SHOWN, 'more problem')}.</p>
      )}
    </Page>
  );
}
