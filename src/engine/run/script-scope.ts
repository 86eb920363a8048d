import type { Step } from '../../model/definitions';
import { Fault } from '../../model/problems';
import type { Value } from '../../model/value';
import type { ScriptScope } from '../../steps/context';
import type { Result } from '../../tables/result';
import type { Frame } from './frame';
import type { Shared } from './shared';

/** A script gets only what its code names, since that is all that the order of steps accounts for. */
export function scriptScope(step: Step, frame: Frame, { plan, variables, reporter }: Shared): ScriptScope {
  const { reads, sets } = plan.of(step);
  const named = step.settings.get('code')?.tokens.filter(({ asTable }) => asTable) ?? [];
  const globals = new Map<string, Value>();
  for (const slot of new Set([...reads.keys(), ...sets])) {
    const value = variables.valueIn(slot);
    if (slot.scope !== 'job' || (value === null && !slot.start)) continue;
    globals.set(slot.name, variables.current({ source: 'job', name: slot.name, typed: true, text: slot.name }));
  }
  return {
    run: reporter.run,
    realm: `${reporter.run.id} ${step.key}`,
    results: new Map(named.map(({ name }) => [name, frame.result(name) as Result])),
    globals,
    assign(values) {
      // All are checked first, so that a failed attempt leaves none of them changed.
      const accepted = [...values].map(([name, value]) => {
        const slot = sets.find((each) => each.name === name && each.key === undefined);
        if (!slot)
          throw new Fault(
            `the script changes "${name}" in a way that its code does not show. Write etl.globals['${name}'] = ….`,
          );
        return { slot, value: variables.accept(slot, value) };
      });
      for (const { slot, value } of accepted) variables.restore(slot, value);
    },
  };
}
