import { type ComponentType, createElement, lazy, useState } from 'react';

/** A large view does not hold the first one up. It loads at once all the same, as the companion may be gone later. */
export function inBackground<Props extends object>(loading: Promise<{ default: ComponentType<Props> }>) {
  let latest: ComponentType<Props> = lazy(() => loading);
  // React holds a lazy view back for 300 ms when it is first shown, even if it has loaded long before.
  const onLoaded = (loaded: { default: ComponentType<Props> }) => {
    latest = loaded.default;
  };
  loading.then(onLoaded, () => {});
  // biome-ignore lint/correctness/noComponentHookFactories: it is made once for each view, as a module loads.
  return function InBackground(props: Props) {
    const [view] = useState(() => latest);
    return createElement(view, props);
  };
}
