import { Field, Input, Select } from '@fluentui/react-components';
import { useId } from 'react';
import type { Problem } from '../../model/problems';
import { Help } from './messages';
import { sentence } from './wording';

export interface FieldProps {
  label: string;
  help?: string;
  isRequired?: boolean;
  problem?: Problem;
  value: string;
  onChange(value: string): void;
}

export const frameOf = ({ label, help, isRequired, problem }: FieldProps) => ({
  label,
  required: isRequired,
  hint: help && !problem ? { children: <Help text={help} /> } : undefined,
  validationState: problem?.severity,
  validationMessage: problem && sentence(problem.message),
});

interface TextProps extends FieldProps {
  isCode?: boolean;
  placeholder?: string;
  suggestions?: readonly string[];
}

export function TextField({ isCode, placeholder, suggestions, ...props }: TextProps) {
  const list = useId();
  return (
    <Field {...frameOf(props)}>
      <Input
        className={isCode ? 'code' : undefined}
        spellCheck={false}
        autoComplete="off"
        placeholder={placeholder}
        list={suggestions && list}
        value={props.value}
        onChange={(_, { value }) => props.onChange(value)}
      />
      {suggestions && (
        <datalist id={list}>
          {suggestions.map((each) => (
            <option key={each} value={each} />
          ))}
        </datalist>
      )}
    </Field>
  );
}

/** What the cell has now is always among the choices, however it is spelled. `blank` names the empty one. */
export function ChoiceField({
  choices,
  blank = '',
  labels,
  ...props
}: FieldProps & { choices: readonly string[]; blank?: string | null; labels?: Record<string, string> }) {
  const { value, onChange } = props;
  return (
    <Field {...frameOf(props)}>
      <Select value={value} onChange={(_, chosen) => onChange(chosen.value)}>
        {[...new Set([...(blank === null ? [] : ['']), ...choices, value])].map((choice) => (
          <option key={choice} value={choice}>
            {labels?.[choice] ?? (choice || blank)}
          </option>
        ))}
      </Select>
    </Field>
  );
}

/** The texts that differ from those that the form was opened with. */
export const changedIn = (now: Record<string, string>, before: Record<string, string>): Record<string, string> =>
  Object.fromEntries(
    Object.keys({ ...before, ...now }).flatMap((key) =>
      (now[key] ?? '') === (before[key] ?? '') ? [] : [[key, now[key] ?? '']],
    ),
  );
