import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useLoad } from "../api/useLoad";
import { attempt } from "../shell/notices";
import { isReturning } from "../shell/route";
import { Button } from "../ui/Button";
import { FileButton } from "../ui/Field";
import { Form } from "../ui/Form";
import { Icon } from "../ui/Icon";
import { Thumb } from "../ui/Thumb";
import { useDrop } from "../ui/useDrop";
import { pictureOf, savePicture, shrunk } from "./picture";
import { ask, type Question, typedWords } from "./question";
import { loadTerms, suggest } from "./suggestions";

function searchByPicture([file]: File[]): void {
  if (!file) return;
  attempt(async () => {
    const picture = await savePicture(await shrunk(file));
    ask({ picture, like: "", q: typedWords.peek() ?? "" });
  });
}

function Given({ question }: { question: Question }) {
  const { value: url, error } = useLoad(question.like + question.picture, async (signal) => {
    const made = URL.createObjectURL(new Blob([(await pictureOf(question))?.slice() ?? ""]));
    signal.addEventListener("abort", () => setTimeout(() => URL.revokeObjectURL(made), 10_000));
    return made;
  });
  return (
    <span class="given">
      <Thumb url={error ? undefined : url} icon="picture" />
      <Button icon="close" label="Search without the picture" onClick={() => ask({ like: "", picture: "" })} />
    </span>
  );
}

export function SearchBox({ question }: { question: Question }) {
  const typed = typedWords.value ?? question.q;
  const [active, setActive] = useState<number>(); // among the suggestions; undefined while they are closed
  const [input, list] = [useRef<HTMLInputElement>(null), useId()];
  const terms = useLoad("terms", loadTerms).value ?? [];
  const dropping = useDrop(searchByPicture);
  useLayoutEffect(() => {
    if (!isReturning()) input.current?.focus();
  }, [input]);

  const offered = active === undefined ? [] : suggest(terms, typed);
  const pictured = Boolean(question.like || question.picture);
  const search = (q: string) => {
    setActive(undefined);
    ask({ q });
  };
  const steer = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") setActive(undefined);
    if (!step) return;
    event.preventDefault();
    setActive(Math.max(Math.min((active ?? -1) + step, suggest(terms, typed).length - 1), -1));
  };
  return (
    <search>
      <Form
        class={`search-box ${dropping ? "dropping" : ""}`}
        onSubmit={() => search(offered[active ?? -1]?.query ?? typed)}
      >
        {pictured ? <Given question={question} /> : <Icon name="search" />}
        <input
          ref={input}
          role="combobox"
          aria-label="Search"
          aria-autocomplete="list"
          aria-controls={list}
          aria-expanded={offered.length > 0}
          aria-activedescendant={offered[active ?? -1] && `${list}-${active}`}
          placeholder={pictured ? "Add words, such as “at night”" : "Find the moment where…"}
          autocomplete="off"
          maxLength={1000}
          value={typed}
          onInput={(event) => {
            typedWords.value = event.currentTarget.value;
            setActive(-1);
          }}
          onKeyDown={steer}
          onBlur={() => setActive(undefined)}
        />
        <FileButton kind="picture" label="Search with a picture" accept="image/*" onFiles={searchByPicture} />
        <Button primary type="submit">
          Search
        </Button>
        <div id={list} class="card suggestions" role="listbox" aria-label="Concepts" hidden={offered.length === 0}>
          {offered.map((term, place) => (
            <div
              key={term.query}
              id={`${list}-${place}`}
              role="option"
              tabIndex={-1}
              aria-selected={place === active}
              onPointerDown={() => search(term.query)}
            >
              {term.name} <span class="quiet small">{term.group}</span>
            </div>
          ))}
        </div>
      </Form>
    </search>
  );
}
