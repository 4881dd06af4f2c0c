import { useState } from "preact/hooks";
import { isOffline, session } from "../api/session";
import { bin } from "../bin/bin";
import { libraryAddress } from "../library/LibraryPage";
import { NewsBadge } from "../saved/News";
import { Button } from "../ui/Button";
import { Icon, type IconName } from "../ui/Icon";
import { UnsavedButton } from "../ui/Unsaved";
import { Account } from "./Account";
import { route } from "./route";

const PAGES: [string, string, IconName][] = [
  ["/", "Search", "search"],
  ["/saved", "Saved", "bell"],
  ["/library", "Library", "film"],
  ["/live", "Live", "live"],
  ["/people", "People", "person"],
  ["/detectors", "Detectors", "target"],
  ["/bin", "Bin", "bin"],
];

export function Header() {
  const [open, setOpen] = useState(false);
  const section = route.value.pathname
    .replace(/^\/bins.*/, "/bin")
    .replace(/^\/saved.*/, "/saved")
    .replace(/^\/(report|webhooks|trash|audit|tokens)$/, "/library");
  return (
    <header class="header">
      <a class="brand" href="/" aria-label="Rushes">
        <img src="/static/icon.svg" alt="" width={26} height={26} />
        <span>Rushes</span>
      </a>
      <nav aria-label="Pages">
        {PAGES.map(([path, name, icon]) => (
          <a
            key={path}
            href={path === "/library" ? libraryAddress.value : path}
            aria-current={section === path ? "page" : undefined}
          >
            <Icon name={icon} />
            {name}
            {path === "/saved" && <NewsBadge />}
            {path === "/bin" && bin.value.length > 0 && <span class="count">{bin.value.length}</span>}
          </a>
        ))}
      </nav>
      <div class="row alerts">
        {isOffline.value && (
          <span class="tag failed" role="status" title="What you see may be out of date. Rushes keeps trying.">
            No connection
          </span>
        )}
        <UnsavedButton />
      </div>
      <Button icon="person" label={`Account: ${session.value?.author}`} onClick={() => setOpen(true)} />
      {open && <Account onClose={() => setOpen(false)} />}
    </header>
  );
}
