import {
  Button,
  Dialog,
  DialogActions,
  DialogBody,
  DialogContent,
  DialogSurface,
  DialogTitle,
} from '@fluentui/react-components';
import type { ReactNode } from 'react';
import { PlayFilled } from './icons';

interface Props {
  title: string;
  verb: string;
  isDisabled: boolean;
  onSubmit(): void;
  onClose(): void;
  children: ReactNode;
}

/** Asks what a run needs before it starts. */
export const FormDialog = ({ title, verb, isDisabled, onSubmit, onClose, children }: Props) => (
  <Dialog open onOpenChange={onClose}>
    <DialogSurface className="dialog">
      <form
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit();
        }}
      >
        <DialogBody>
          <DialogTitle className="ellipsis">{title}</DialogTitle>
          <DialogContent className="flow">{children}</DialogContent>
          <DialogActions className="dialog-actions">
            <Button type="submit" appearance="primary" icon={<PlayFilled />} disabledFocusable={isDisabled}>
              {verb}
            </Button>
            <Button onClick={onClose}>Close</Button>
          </DialogActions>
        </DialogBody>
      </form>
    </DialogSurface>
  </Dialog>
);
