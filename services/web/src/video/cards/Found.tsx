import type { Suggestion } from "v1/editing";
import type { Span } from "../../time/spans";
import { Icon } from "../../ui/Icon";
import { useDesk } from "../desk";
import { chosenIn, namesIn } from "./names";

/** The names found during a span. Those that have been used are ticked. */
export function Found({ span, onPick }: { span: Span; onPick: (name: Suggestion) => void }) {
  const desk = useDesk();
  const used = new Set(desk.items.value.flatMap(chosenIn).flatMap(({ title, query }) => [title, query]));
  const names = namesIn(desk, span);
  if (!names.length) return null;
  return (
    <fieldset class="field">
      <legend>Found in this chapter</legend>
      <div class="row wrap">
        {names.map((name) => (
          <button key={name.title} type="button" class="chip" title={name.description} onClick={() => onPick(name)}>
            {used.has(name.title) && (
              <>
                <Icon name="tick" />
                <span class="unseen">Used: </span>
              </>
            )}
            {name.title}
          </button>
        ))}
      </div>
    </fieldset>
  );
}
