import { Sounds } from "v1/sounds";
import { call } from "../api/client";
import { trackSpecs } from "../api/tracks";
import { useLoad } from "../api/useLoad";
import { PRESENCES } from "../people/address";
import { DatesAndFolder } from "./DatesAndFolder";
import { ChosenFacets } from "./Facets";
import { MOVEMENTS, SIZES } from "./framing";
import { ask, hasSubject, isAsked, isRanked, type Question } from "./question";

type Name = "by" | "in" | "lasting" | "named" | "size" | "movement" | "presence" | "usable";

const UNITS = { "": "shots", scene: "scenes", video: "whole videos" };
const RIGHTS = { "": "of any kind", yes: "that allow use" };
const LENGTHS = { "": "any length", "-5": "under 5 s", "5-30": "5 to 30 s", "30-": "over 30 s" };

/** Returns the places in which a search can look. The tracks of running speech are offered as one. */
function sources(): Record<string, string> {
  const searchable = trackSpecs.value.filter((spec) => spec.isSearchable);
  const said = searchable.filter((spec) => spec.isProse).map((spec) => spec.name);
  const others = searchable.filter((spec) => !spec.isProse).map((spec) => [spec.name, spec.title.toLowerCase()]);
  return {
    "": "anything",
    picture: "the pictures",
    [said.toSorted().join()]: "what is said",
    ...Object.fromEntries(others),
    metadata: "titles and notes",
  };
}

/** Offers a first sound. Once there is one it is shown among the chosen facets, where more can be added. */
function SoundSelect({ question }: { question: Question }) {
  const sounds = useLoad("sounds", (signal) => call(Sounds.method.listSounds, {}, signal)).value?.sounds ?? [];
  if (question.sound.length > 0) return null;
  return (
    <label>
      hearing
      <select value="" onChange={(event) => ask({ sound: [event.currentTarget.value] })}>
        <option value="">any sound</option>
        {sounds.map(({ name }) => (
          <option key={name}>{name}</option>
        ))}
      </select>
    </label>
  );
}

/** The filters, as one sentence. With no words or picture, they find whole videos by themselves. */
export function Filters({ question }: { question: Question }) {
  const control = (name: Name) => ({
    value: question[name],
    class: question[name] ? "set" : "",
    onChange: (event: { currentTarget: { value: string } }) => ask({ [name]: event.currentTarget.value }),
  });
  const choice = (words: string, name: Name, choices: Record<string, string>) => (
    <label>
      {words}
      <select {...control(name)}>
        {Object.entries(choices).map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
  return (
    <fieldset class="filters" aria-label="Filters">
      {isRanked(question) ? choice("Show", "by", UNITS) : <span>{isAsked(question) ? "Show" : "Or show"} videos</span>}
      {hasSubject(question) && choice("that match", "in", sources())}
      {isAsked(question) && choice("lasting", "lasting", LENGTHS)}
      {choice("framed", "size", SIZES)}
      {choice("with", "movement", MOVEMENTS)}
      {choice("rights", "usable", RIGHTS)}
      <DatesAndFolder values={question} onChange={ask} />
      <label>
        named <input placeholder="anything" size={11} aria-label="in videos named" {...control("named")} />
      </label>
      <SoundSelect question={question} />
      <ChosenFacets question={question} />
      {question.person.length > 0 && choice("who is", "presence", PRESENCES)}
    </fieldset>
  );
}
