import { useTitle } from "../shell/route";
import { Filters } from "./Filters";
import { MarksBar } from "./Marks";
import { currentQuestion, isAsked } from "./question";
import { Results } from "./Results";
import { SearchBox } from "./SearchBox";
import { Welcome } from "./Welcome";

export function SearchPage() {
  const question = currentQuestion();
  const asked = isAsked(question);
  useTitle(question.q || "Search");
  return (
    <div class="page">
      <div class={asked ? "stack" : "stack hero"}>
        <h1 class={asked ? "unseen" : ""}>Search the archive</h1>
        {!asked && <p class="quiet">Describe what is seen, quote what is said, or drop a picture.</p>}
        <SearchBox question={question} />
        {asked && <Filters question={question} />}
      </div>
      <MarksBar question={question} />
      {asked ? <Results question={question} /> : <Welcome />}
    </div>
  );
}
