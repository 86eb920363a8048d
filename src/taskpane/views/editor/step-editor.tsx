import { Button } from '@fluentui/react-components';
import { useQuery } from '@tanstack/react-query';
import { type KeyboardEvent, useId, useState } from 'react';
import type { JobOutline, RunDetail, StepOutline } from '../../../model/api/replies';
import { runOptions, useAction, useActivity } from '../../companion/queries';
import { usePane } from '../../context';
import { findStep, useNavigation, type View } from '../../navigation';
import { BeakerRegular, TableRegular } from '../../parts/icons';
import { CellLink, Failure, ProblemBars, problemIn } from '../../parts/messages';
import { Empty, IconButton, Page } from '../../parts/page';
import { withoutStepName } from '../../parts/wording';
import { factsOf } from '../step-list/step-facts';
import { ConnectionTest } from './connection-test';
import { DebugRun } from './debug-run';
import { StepFields } from './step-fields';
import { useDraft, useDraftProblems } from './use-draft';

type Props = Extract<View, { is: 'step' }>;

function Editor({ view, job, step }: { view: Props; job: JobOutline | undefined; step: StepOutline | undefined }) {
  const { client, connection, overview } = usePane();
  const { open, replace } = useNavigation();
  const run = useActivity().find((each) => each.job === view.job)?.run;
  const [facts] = job && step ? factsOf({ ...job, steps: [step] }, run, overview.problems) : [];
  const { change, isChanged, setDraft, discard } = useDraft(view.job, step);
  const problems = useDraftProblems(change, facts?.problems ?? []);
  const [debugged, setDebugged] = useState<{ id: string; step: string }>();
  const debugError = useQuery({ ...runOptions(client, debugged?.id ?? ''), enabled: debugged !== undefined }).data
    ?.error;
  const name = change.draft.name.trim().normalize();
  const form = useId();

  const save = useAction('definitions', async () => {
    await client.post(['edits'], { kind: 'step', ...change });
    if (view.newJob) await client.post(['edits'], { kind: 'job', job: view.job, fields: view.newJob });
    return run?.id;
  });
  const debug = useAction('runs', async () => {
    await connection.tellLocation();
    setDebugged({ id: (await client.post<RunDetail>(['drafts', 'run'], change)).id, step: name });
  });
  const canSave = isChanged && !save.isPending;
  const canDebug = overview.standing === 'ready' && name !== '' && !debug.isPending;
  const onSaved = () => {
    discard();
    if (view.newJob) replace({ is: 'job', job: view.job });
    else if (!step) replace({ is: 'step', job: view.job, step: { name } });
  };
  const submit = () => {
    debug.reset();
    if (canSave) save.mutate(undefined, { onSuccess: onSaved });
  };
  const tryOut = () => {
    save.reset();
    setDebugged(undefined);
    if (canDebug) debug.mutate();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const act = { s: submit, Enter: tryOut }[event.key];
    if (!act || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    act();
  };

  const footer = (
    <>
      <Failure error={save.error ?? debug.error} />
      <Button type="submit" form={form} appearance="primary" disabledFocusable={!canSave}>
        Save
      </Button>
      <Button
        icon={<BeakerRegular />}
        disabledFocusable={!canDebug}
        title="Try the step as it stands here, and change nothing (Ctrl+Enter)"
        onClick={tryOut}
      >
        Debug run
      </Button>
      {isChanged && (
        <Button
          appearance="subtle"
          onClick={() => {
            save.reset();
            discard();
          }}
        >
          Discard
        </Button>
      )}
    </>
  );
  const subtitle = (
    <>
      {view.job}
      {step && (
        <>
          {' '}
          · <CellLink cell={step.cell} />
        </>
      )}
      {step && isChanged && ' · not saved'}
    </>
  );
  const tools = step && (
    <IconButton
      label="See its result"
      icon={<TableRegular />}
      onClick={() => open({ is: 'result', job: view.job, step: step.draft.name })}
    />
  );
  const failure = run?.kind !== 'dry' && facts?.report?.error ? problemIn(facts.report.error) : undefined;
  // Once the step has been edited, the failure may be mended.
  const isFailureShown = !isChanged && !debugged && !(save.isSuccess && save.data === run?.id);
  return (
    <Page title={step ? step.draft.name || 'No name' : 'New step'} subtitle={subtitle} tools={tools} footer={footer}>
      {failure && isFailureShown && (
        <ProblemBars
          problems={[{ ...failure, message: `in the last run, ${withoutStepName(failure.message, name)}` }]}
        />
      )}
      <form
        id={form}
        className="flow"
        noValidate
        onKeyDown={onKeyDown}
        onSubmit={(event) => {
          event.preventDefault();
          submit();
        }}
      >
        <StepFields
          jobName={view.job}
          job={job}
          draft={change.draft}
          problems={problems}
          isNew={!step}
          failure={debugError ?? facts?.report?.error ?? undefined}
          onChange={setDraft}
          connectionTest={<ConnectionTest key={change.draft.settings.connection} change={change} />}
        />
      </form>
      {debugged && <DebugRun key={debugged.id} {...debugged} />}
    </Page>
  );
}

export function StepEditor(view: Props) {
  const job = usePane().overview.jobs.find(({ name }) => name === view.job);
  const step = view.step && findStep(job, view.step);
  if (step || !view.step) return <Editor view={view} job={job} step={step} />;
  return (
    <Page title={view.step.name}>
      <Empty title="This step is no longer in the workbook" />
    </Page>
  );
}
