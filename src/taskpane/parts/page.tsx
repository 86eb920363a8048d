import {
  Button,
  type ButtonProps,
  Menu,
  MenuList,
  MenuPopover,
  MenuTrigger,
  Tooltip,
} from '@fluentui/react-components';
import { type ReactNode, useEffect, useRef } from 'react';
import { useNavigation } from '../navigation';
import { ArrowLeftRegular, MoreHorizontalRegular } from './icons';

export function IconButton({
  label,
  ...rest
}: { label: string } & Pick<ButtonProps, 'icon' | 'disabled' | 'appearance'> & { onClick(): void }) {
  return (
    <Tooltip content={label} relationship="label">
      <Button appearance="subtle" {...rest} />
    </Tooltip>
  );
}

export function MoreMenu({ label, children }: { label: string; children: ReactNode }) {
  return (
    <Menu>
      <MenuTrigger disableButtonEnhancement>
        <Button appearance="subtle" aria-label={label} icon={<MoreHorizontalRegular />} />
      </MenuTrigger>
      <MenuPopover>
        <MenuList>{children}</MenuList>
      </MenuPopover>
    </Menu>
  );
}

interface PageProps {
  title: string;
  subtitle?: ReactNode;
  /** Beside the title. */
  tools?: ReactNode;
  /** Stays in view below what scrolls. */
  footer?: ReactNode;
  children?: ReactNode;
}

export function Page({ title, subtitle, tools, footer, children }: PageProps) {
  const { back, next } = useNavigation();
  const heading = useRef<HTMLHeadingElement>(null);
  const isOnTop = next === undefined;
  // The keyboard goes along to a view that has opened, but is not taken from Excel's cells, the tabs or a field.
  useEffect(() => {
    const active = document.activeElement;
    const isHeld = active?.closest('nav') || heading.current?.closest('section')?.contains(active);
    if (isOnTop && document.hasFocus() && !isHeld) heading.current?.focus();
  }, [isOnTop]);
  return (
    <section className="page" aria-label={title}>
      <div className="page-head">
        {back && <IconButton label="Back" icon={<ArrowLeftRegular />} onClick={back} />}
        <div className="page-title">
          <h2 ref={heading} tabIndex={-1} className="ellipsis" title={title}>
            {title}
          </h2>
          {subtitle && <div className="quiet ellipsis">{subtitle}</div>}
        </div>
        {tools}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div className="page-body" tabIndex={0}>
        {children}
      </div>
      {footer && <div className="page-foot">{footer}</div>}
    </section>
  );
}

export function Empty({ title, level = 3, children }: { title: string; level?: 1 | 3; children?: ReactNode }) {
  const Heading = `h${level}` as const;
  return (
    <div className="empty">
      <Heading>{title}</Heading>
      <div className="quiet">{children}</div>
    </div>
  );
}

interface RowProps {
  icon?: ReactNode;
  title: ReactNode;
  /** At the end of the title's line. */
  note?: ReactNode;
  /** Beside it, with actions of their own. */
  tools?: ReactNode;
  isCurrent?: boolean;
  depth?: number;
  onOpen: (() => void) | undefined;
  children?: ReactNode;
}

/** An item of a list, which opens something. */
export function Row({ icon, title, note, tools, isCurrent, depth = 0, onOpen, children }: RowProps) {
  return (
    <li className="row" data-current={isCurrent || undefined} style={{ marginLeft: depth * 16 }}>
      <button
        type="button"
        className="row-main"
        aria-current={isCurrent || undefined}
        disabled={!onOpen}
        onClick={onOpen}
      >
        {icon && <span className="row-icon">{icon}</span>}
        <span className="row-text">
          <span className="row-title">
            <span className="ellipsis">{title}</span> {note && <span className="row-note">{note}</span>}
          </span>{' '}
          {children}
        </span>
      </button>
      {tools}
    </li>
  );
}

export const Facts = ({ entries }: { entries: [name: string, text: string][] }) => (
  <dl className="facts">
    {entries.map(([name, text]) => (
      <div key={name}>
        <dt>{name}</dt>
        <dd>{text}</dd>
      </div>
    ))}
  </dl>
);
