import { Button } from '@fluentui/react-components';
import { type ReactNode, useId } from 'react';
import { Failure } from './messages';
import { Page } from './page';

interface Props {
  title: string;
  subtitle?: ReactNode;
  /** Stands above the form. */
  lead?: ReactNode;
  submitLabel?: string;
  canSubmit: boolean;
  error: unknown;
  onSubmit(): void;
  children: ReactNode;
}

/** A page that is one form, whose button stays in view. */
export function FormPage({ lead, submitLabel = 'Save', canSubmit, error, onSubmit, children, ...head }: Props) {
  const form = useId();
  const footer = (
    <>
      <Failure error={error} />
      <Button type="submit" form={form} appearance="primary" disabledFocusable={!canSubmit}>
        {submitLabel}
      </Button>
    </>
  );
  return (
    <Page {...head} footer={footer}>
      {lead}
      <form
        id={form}
        className="flow"
        onSubmit={(event) => {
          event.preventDefault();
          if (canSubmit) onSubmit();
        }}
      >
        {children}
      </form>
    </Page>
  );
}
