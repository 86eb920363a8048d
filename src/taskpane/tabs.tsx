import { CounterBadge, Tab as TabButton, TabList } from '@fluentui/react-components';
import { usePane } from './context';
import { TABS, type Tab } from './navigation';
import { CheckmarkCircleRegular } from './parts/icons';
import { distinct } from './parts/messages';
import { useMedia } from './parts/use-media';
import { isBlankStart } from './parts/wording';

const LABELS: Record<Tab, string> = {
  jobs: 'Jobs',
  schedules: 'Schedules',
  variables: 'Variables',
  history: 'History',
  problems: 'Problems',
};

/** A narrow pane has no room for the word, so a tick or the count stands for it. */
function ProblemsLabel() {
  const problems = distinct(usePane().overview.problems).filter(({ message }) => !isBlankStart(message));
  const isNarrow = useMedia('(max-width: 420px)');
  const hasErrors = problems.some(({ severity }) => severity === 'error');
  return (
    <>
      <span className={isNarrow ? 'unseen' : undefined}>{LABELS.problems}</span>{' '}
      <CounterBadge
        size={isNarrow ? 'medium' : 'small'}
        count={problems.length}
        color={hasErrors ? 'danger' : 'informative'}
      />
      {isNarrow && problems.length === 0 && <CheckmarkCircleRegular className="tab-sign" />}
    </>
  );
}

export function Tabs({ chosen, onChoose }: { chosen: Tab; onChoose(tab: Tab): void }) {
  return (
    <nav aria-label="Views">
      <TabList size="small" selectedValue={chosen} onTabSelect={(_, { value }) => onChoose(value as Tab)}>
        {TABS.map((each) => (
          <TabButton key={each} value={each} title={each === 'problems' ? LABELS[each] : undefined}>
            {each === 'problems' ? <ProblemsLabel /> : LABELS[each]}
          </TabButton>
        ))}
      </TabList>
    </nav>
  );
}
