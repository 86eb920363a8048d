import { Select, Spinner } from '@fluentui/react-components';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { parseRange } from '../model/address';
import { Client } from './companion/client';
import { Connection, type Link } from './companion/connection';
import { overviewOptions, refresh } from './companion/queries';
import { type Pane, PaneContext } from './context';
import { excelListener } from './excel-events';
import type { Host } from './host';
import { Failure } from './parts/messages';
import { Stacks } from './stacks';
import { CompanionGone, ExcelNotices, SignIn } from './views/notices';
import { UnsavedNotice } from './views/schedules/notices';
import { Standing } from './views/standing';
import { Welcome } from './views/welcome';

interface Props {
  id: string;
  host: Host | undefined;
  /** Names the workbook, where Excel's own title bar does not. */
  chooser?: ReactNode;
}

function useConnection(id: string, host: Host | undefined): [Connection, Link] {
  const connection = useMemo(() => new Connection(id, host), [id, host]);
  const [link, onLink] = useState<Link>('connecting');
  useEffect(() => {
    const ending = new AbortController();
    void connection.keep({ onLink, onChange: refresh }, ending.signal);
    return () => ending.abort();
  }, [connection]);
  // A write that the companion has left will never say that it has ended.
  useEffect(() => void (link === 'lost' && excelListener.onWriting(undefined)), [link]);
  return [connection, link];
}

export function Workbook({ id, host, chooser }: Props) {
  const [connection, link] = useConnection(id, host);
  const [env, setEnv] = useState<string>();
  const client = useMemo(() => new Client(id, env), [id, env]);
  const query = useQuery({
    ...overviewOptions(client),
    enabled: link === 'connected',
    placeholderData: keepPreviousData,
  });
  const { data: overview, dataUpdatedAt: overviewAt } = query;
  const ownSelection = useRef<string>(undefined);
  const [selectionError, setSelectionError] = useState<unknown>();
  const pane = useMemo((): Pane | undefined => {
    const showCell = (cell: string) => {
      const range = parseRange(cell);
      ownSelection.current = `${range?.sheet} ${range?.area.top}`;
      host?.select(cell).then(() => setSelectionError(undefined), setSelectionError);
    };
    return overview && { client, connection, overview, overviewAt, host, showCell: host && showCell };
  }, [client, connection, overview, overviewAt, host]);

  if (link === 'refused') return <SignIn isInExcel={Boolean(host)} />;
  const environments = [...new Set([...(overview?.environments ?? []), ...(env ? [env] : [])])];
  return (
    <PaneContext value={pane}>
      <header>
        <h1 className="unseen">run-workbook</h1>
        {(chooser || environments.length > 0) && (
          <div className="title-bar">
            {chooser && <img src="/icons/icon-32.png" alt="" width={20} height={20} />}
            {chooser}
            {environments.length > 0 && (
              <Select
                aria-label="Environment"
                size="small"
                className="at-end"
                value={env ?? ''}
                onChange={(_, { value }) => setEnv(value || undefined)}
              >
                <option value="">Default environment</option>
                {environments.map((name) => (
                  <option key={name}>{name}</option>
                ))}
              </Select>
            )}
          </div>
        )}
        <div className="notices">
          {link === 'lost' ? <CompanionGone /> : <Failure error={query.error ?? selectionError} />}
          <ExcelNotices />
          {pane && <Standing />}
          {pane?.overview.hasDefinitions && <UnsavedNotice />}
        </div>
      </header>
      {pane && (pane.overview.hasDefinitions ? <Stacks ownSelection={ownSelection} /> : <Welcome />)}
      {!pane && link !== 'lost' && !query.error && (
        <Spinner className="waiting" delay={300} label="Reading the workbook…" />
      )}
    </PaneContext>
  );
}
