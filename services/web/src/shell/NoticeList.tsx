import { Button } from "../ui/Button";
import { attempt, dismiss, notices } from "./notices";

export function NoticeList() {
  return (
    <section class="notices" aria-label="Notices" aria-live="polite">
      {[...notices.value].map(([id, { text, failed, progress, action }]) => (
        <div key={id} class={`notice ${failed ? "failed" : ""}`} role={failed ? "alert" : undefined}>
          <span class="grow">{text}</span>
          {action && <Button onClick={async () => (await attempt(action.run)) && dismiss(id)}>{action.label}</Button>}
          <Button icon="close" label="Dismiss" onClick={() => dismiss(id)} />
          {progress !== undefined && <progress value={progress || undefined} aria-label="Progress" />}
        </div>
      ))}
    </section>
  );
}
