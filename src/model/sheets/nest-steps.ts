import { ancestorsOf, type Job, type Step } from '../definitions';
import { MOST } from '../limits';
import { type Problems, unknown } from '../problems';
import { typeOf } from '../step-types';

function isTooDeep(step: Step, named: Map<string, Step>): boolean {
  const chain = new Set([step]);
  for (const { inside } of chain) {
    if (chain.size > MOST.blockDepth + 1) return true;
    chain.add(named.get(inside?.name ?? '') ?? step);
  }
  return false;
}

function placeInside(step: Step, job: Job, named: Map<string, Step>, problems: Problems): void {
  if (!step.inside) return;
  const { name, cell } = step.inside;
  const block = named.get(name);
  if (!block) {
    const blocks = job.steps.filter((other) => typeOf(other).block).map((other) => other.name);
    if (!job.leftOut.has(name))
      problems.error(cell, unknown('step', name, blocks, 'Name a for_each, while or group step.'));
  } else if (!typeOf(block).block) {
    problems.error(
      cell,
      `"${name}" is a ${block.type} step, which has no inside. Name a for_each, while or group step.`,
    );
  } else if (block === step || ancestorsOf(block).includes(step)) {
    const chain = [step, ...(block === step ? [] : [block, ...ancestorsOf(block).slice(0, -1)]), step].map(
      (each) => each.name,
    );
    problems.error(cell, `steps are inside each other in a circle: ${chain.join(' → ')}. Clear one of the cells.`);
  } else {
    step.parent = block;
    block.children.push(step);
  }
}

/** Puts each step into the block that its `inside` names. What is inside a disabled block is disabled with it. */
export function nestSteps(job: Job, problems: Problems): void {
  for (let count = -1; count !== job.steps.length;) {
    count = job.steps.length;
    const disabled = new Set(job.steps.filter(({ inside }) => inside && job.leftOut.get(inside.name) === 'disabled'));
    for (const { name } of disabled) job.leftOut.set(name, 'disabled');
    job.steps = job.steps.filter((step) => !disabled.has(step));
  }
  const named = new Map(job.steps.map((step) => [step.name, step]));
  const deep = job.steps.find((step) => isTooDeep(step, named));
  if (deep?.inside) {
    problems.error(
      deep.inside.cell,
      `a step may be inside ${MOST.blockDepth} blocks. Move the inner ones to a job, and call that with run_job.`,
    );
    job.steps = [];
  }
  for (const step of job.steps) placeInside(step, job, named, problems);
  for (const step of job.steps.filter((each) => typeOf(each).block && each.children.length === 0)) {
    problems.warning(step.cell, `nothing is inside "${step.name}". Write its name in the inside column of its steps.`);
  }
}
