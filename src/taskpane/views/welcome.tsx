import { EXAMPLE_DESCRIPTIONS, EXAMPLE_NAMES } from '../../examples';
import type { SetupRequest } from '../../model/api/requests';
import { Fault } from '../../model/problems';
import { useAction } from '../companion/queries';
import { usePane } from '../context';
import { BeakerRegular, TableAddRegular, TableEditRegular } from '../parts/icons';
import { Failure } from '../parts/messages';
import { Row } from '../parts/page';

export function Welcome() {
  const { client, connection, host } = usePane();
  const setup = useAction('definitions', async (choice: SetupRequest | { kind: 'selection' }) => {
    await connection.tellLocation();
    if (choice.kind !== 'selection') return client.post(['setup'], choice);
    const from = await host?.selectedData();
    if (!from) throw new Fault('no data is selected. Click a cell inside your table, and try again.');
    return client.post(['setup'], { kind: 'table', from });
  });
  const choosing = (choice: Parameters<typeof setup.mutate>[0]) =>
    setup.isPending ? undefined : () => setup.mutate(choice);
  return (
    <main className="page-body welcome">
      <img src="/icons/icon-80.png" alt="" width={48} height={48} />
      <h2>Put this workbook to work</h2>
      <p className="quiet">
        A job is a few rows in a sheet: read some data, reshape it with SQL, write the result. Your own sheets stay as
        they are.
      </p>
      <Failure error={setup.error} />
      <ul className="rows cards">
        {host && (
          <Row
            icon={<TableEditRegular />}
            title="Start from the selected table"
            onOpen={choosing({ kind: 'selection' })}
          >
            <span className="quiet">A first job that reads it, queries it and writes a new sheet.</span>
          </Row>
        )}
        <Row icon={<TableAddRegular />} title="Add empty sheets" onOpen={choosing({ kind: 'blank' })}>
          <span className="quiet">Steps, Variables, Jobs and Schedules, with drop-downs and hints.</span>
        </Row>
      </ul>
      <h3>Or try an example</h3>
      <ul className="rows cards">
        {EXAMPLE_NAMES.map((name) => (
          <Row
            key={name}
            icon={<BeakerRegular />}
            title={name.charAt(0).toUpperCase() + name.slice(1)}
            onOpen={choosing({ kind: 'example', name })}
          >
            <span className="quiet">{EXAMPLE_DESCRIPTIONS[name]}</span>
          </Row>
        ))}
      </ul>
    </main>
  );
}
