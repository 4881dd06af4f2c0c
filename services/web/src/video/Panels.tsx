import { useId, useLayoutEffect, useState } from "preact/hooks";
import { stored } from "../api/stored";
import { route } from "../shell/route";
import { draftsOf } from "../ui/draft";
import { Cards } from "./cards/Cards";
import { Enrich } from "./cards/Enrich";
import { Chapters } from "./chapters/Chapters";
import { Details } from "./Details";
import { useDesk } from "./desk";
import { Objects } from "./objects/Objects";
import { Related } from "./Related";
import { Shots } from "./shots/Shots";
import { Sound } from "./sound/Sound";
import { Transcript } from "./Transcript";

const PANELS = { Transcript, Sound, Chapters, Shots, Cards, Enrich, Objects, Related, Details };
const NAMES = Object.keys(PANELS) as (keyof typeof PANELS)[];

const chosen = stored("panel", "Transcript");

/** A panel that has been opened stays as it was left, with whatever was typed in it. */
export function Panels() {
  const desk = useDesk();
  const open = NAMES.find((name) => name === chosen.value) ?? "Transcript";
  const [[opened], id] = [useState(new Set<string>()), useId()];
  opened.add(open);
  useLayoutEffect(() => {
    const asked = NAMES.find((name) => route.value.hash === `#${name}`);
    if (asked) chosen.value = asked;
  }, [route.value]);
  const steer = (event: KeyboardEvent) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    chosen.value = NAMES.at((NAMES.indexOf(open) + step) % NAMES.length) ?? open;
    document.getElementById(`${id}-${chosen.value}`)?.focus();
  };
  return (
    <div class="panels">
      <div class="tabs" role="tablist" aria-label="Panels" onKeyDown={steer}>
        {NAMES.map((name) => (
          <button
            key={name}
            id={`${id}-${name}`}
            type="button"
            role="tab"
            aria-selected={name === open}
            tabIndex={name === open ? 0 : -1}
            {...(draftsOf(desk.draftKey(name)).length > 0 && { class: "unsaved", title: "It has unsaved text" })}
            onClick={() => {
              chosen.value = name;
            }}
          >
            {name}
          </button>
        ))}
      </div>
      {NAMES.filter((name) => opened.has(name)).map((name) => {
        const Panel = PANELS[name];
        return (
          <div key={name} class="panel" role="tabpanel" aria-labelledby={`${id}-${name}`} hidden={name !== open}>
            <Panel shown={name === open} />
          </div>
        );
      })}
    </div>
  );
}
