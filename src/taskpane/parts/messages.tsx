import { Link, MessageBar, MessageBarBody, type MessageBarIntent, MessageBarTitle } from '@fluentui/react-components';
import { type ReactNode, useContext } from 'react';
import { parseRange } from '../../model/address';
import { isOver, type RunReport } from '../../model/events';
import type { Problem } from '../../model/problems';
import { problemsOf } from '../companion/client';
import { PaneContext } from '../context';
import { sentence } from './wording';

/** Several jobs may share a problem. */
export const distinct = <Each extends Problem>(problems: Each[]): Each[] => [
  ...new Map(problems.map((problem) => [problem.cell + problem.message, problem])).values(),
];

/** A step's or a run's error starts with its cell. */
export function problemIn(error: string): Problem {
  const [, cell = '', message = ''] = /^(.+?![A-Z]+\d+): (.*)$/s.exec(error) ?? [];
  return parseRange(cell) ? { cell, message, severity: 'error' } : { cell: null, message: error, severity: 'error' };
}

/** What a run waits for is no error. */
export const reasonIn = (run: Pick<RunReport, 'status'>, error: string): Problem => ({
  ...problemIn(error),
  severity: isOver(run) ? 'error' : 'warning',
});

export function CellLink({ cell }: { cell: string }) {
  const showCell = useContext(PaneContext)?.showCell;
  return showCell ? (
    <Link inline title="Select this cell" onClick={() => showCell(cell)}>
      {cell}
    </Link>
  ) : (
    <span className="cell">{cell}</span>
  );
}

export function ProblemBars({ problems }: { problems: Problem[] }) {
  return distinct(problems).map(({ cell, severity, message }) => (
    <MessageBar key={cell + message} intent={severity} layout="multiline">
      <MessageBarBody className="message">
        {cell && (
          <>
            <CellLink cell={cell} />{' '}
          </>
        )}
        {sentence(message)}
      </MessageBarBody>
    </MessageBar>
  ));
}

interface NoticeProps {
  intent: MessageBarIntent;
  title?: string;
  role?: 'status' | 'alert';
  children: ReactNode;
}

export const Notice = ({ title, children, ...look }: NoticeProps) => (
  <MessageBar layout="multiline" {...look}>
    <MessageBarBody>
      {title && <MessageBarTitle>{title}</MessageBarTitle>} {children}
    </MessageBarBody>
  </MessageBar>
);

export function Failure({ error }: { error: unknown }) {
  if (!error) return null;
  return (
    <div role="alert" className="flow">
      <ProblemBars problems={problemsOf(error)} />
    </div>
  );
}

/** Our own help, in which `this` is code. */
export const Help = ({ text }: { text: string }) =>
  // biome-ignore lint/suspicious/noArrayIndexKey: the pieces never move
  text.split('`').map((piece, at) => (at % 2 === 1 ? <code key={at}>{piece}</code> : piece));
