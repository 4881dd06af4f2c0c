import { hasReason } from "../api/client";
import type { Loaded } from "../api/useLoad";
import { useTitle } from "../shell/route";
import { Button } from "../ui/Button";
import { Empty, Problem } from "../ui/Empty";
import { Filters } from "./Filters";
import { MarksBar } from "./Marks";
import { ask, currentQuestion, isAsked } from "./question";
import { Results } from "./Results";
import { SearchBox } from "./SearchBox";
import { useShortAddress } from "./shortAddress";
import { Welcome } from "./Welcome";

function MissingMarks({ of }: { of: Loaded<unknown> }) {
  if (!hasReason(of.error, "NOT_FOUND")) return <Problem of={of} />;
  return (
    <Empty icon="tick" title="The marks of this search are gone">
      <p>{of.error?.message}</p>
      <Button onClick={() => ask({ marks: [] })}>Go on without them</Button>
    </Empty>
  );
}

export function SearchPage() {
  const missingMarks = useShortAddress();
  const question = currentQuestion();
  const asked = isAsked(question);
  useTitle(question.q || "Search");
  return (
    <div class="page">
      <div class={asked ? "stack" : "stack hero"}>
        <h1 class={asked ? "unseen" : ""}>Search the archive</h1>
        {!asked && <p class="quiet">Describe what is seen, quote what is said, or drop a picture.</p>}
        <SearchBox question={question} />
        <Filters question={question} />
      </div>
      {missingMarks ? (
        <MissingMarks of={missingMarks} />
      ) : (
        <>
          <MarksBar question={question} />
          {asked ? <Results question={question} /> : <Welcome />}
        </>
      )}
    </div>
  );
}
