import { ask, type Question } from "./question";

type Name = "by" | "in" | "lasting" | "from" | "to" | "named";

const CHOICES = {
  by: { "": "shots", scene: "scenes", video: "whole videos" },
  in: {
    "": "anything",
    picture: "the pictures",
    "speech,subtitle": "what is said",
    screen: "text on screen",
    metadata: "titles and notes",
  },
  lasting: { "": "any length", "-5": "under 5 s", "5-30": "5 to 30 s", "30-": "over 30 s" },
};

/** The filters, as one sentence. */
export function Filters({ question }: { question: Question }) {
  const control = (name: Name) => ({
    value: question[name],
    class: question[name] ? "set" : "",
    onChange: (event: { currentTarget: { value: string } }) => ask({ [name]: event.currentTarget.value }),
  });
  const choice = (words: string, name: keyof typeof CHOICES) => (
    <label>
      {words}
      <select {...control(name)}>
        {Object.entries(CHOICES[name]).map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
  return (
    <fieldset class="filters" aria-label="Filters">
      {choice("Show", "by")}
      {choice("that match", "in")}
      {choice("lasting", "lasting")}
      <label>
        dated from <input type="date" {...control("from")} />
      </label>
      <label>
        to <input type="date" {...control("to")} />
      </label>
      <label>
        in <input placeholder="any video" size={11} aria-label="in videos named" {...control("named")} />
      </label>
    </fieldset>
  );
}
