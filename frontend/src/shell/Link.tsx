import type { JSX } from "preact";
import { go } from "../state/route";

/** A link within the app, followed without loading the page again. */
export function Link(props: JSX.IntrinsicElements["a"] & { href: string }) {
  const follow = (event: MouseEvent) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(props.href);
  };
  return <a {...props} href={props.href} onClick={follow} />;
}
