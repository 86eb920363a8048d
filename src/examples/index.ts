export { ALL_EXAMPLE_NAMES, EXAMPLE_DESCRIPTIONS, EXAMPLE_NAMES, type ExampleName } from './catalog';
export { planSetup, type Setup } from './setup';
export type { Chart, TitledSheet } from './titled-sheet';
