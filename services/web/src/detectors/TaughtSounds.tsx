import { type Sound, Sounds } from "v1/sounds";
import { call } from "../api/client";
import { isAdmin } from "../api/session";
import { useLive } from "../api/useLoad";
import { searchUrl } from "../search/question";
import { Button } from "../ui/Button";
import { confirmed } from "../ui/confirm";

/** The sounds that have been taught. That is done on a video's page. */
export function TaughtSounds() {
  const loaded = useLive("sounds", (signal) => call(Sounds.method.listSounds, {}, signal));
  const taught = loaded.value?.sounds.filter(({ builtIn }) => !builtIn) ?? [];
  const remove = async ({ name }: Sound) => {
    const question = { title: `Remove the sound “${name}”?`, text: "Its marks go with it.", confirm: "Remove it" };
    if (await confirmed(question)) await call(Sounds.method.deleteSound, { name });
    loaded.refresh();
  };
  if (taught.length === 0) return null;
  return (
    <>
      <h2 class="section">Taught sounds</h2>
      <ul class="card list" aria-label="Taught sounds">
        {taught.map((sound) => (
          <li key={sound.name} class="entry">
            <a class="title grow" href={searchUrl({ sound: [sound.name] })}>
              {sound.name}
            </a>
            <span class="quiet small">
              {sound.rightMarks} right, {sound.wrongMarks} wrong · {sound.author}
            </span>
            {isAdmin.value && <Button icon="trash" label={`Remove “${sound.name}”`} onClick={() => remove(sound)} />}
          </li>
        ))}
      </ul>
    </>
  );
}
