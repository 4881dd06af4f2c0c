/** The fields of the forms for embargoes, restrictions and rights, and what their values come to. */
import type { Metadata, Rights } from "v1/video";
import { Field } from "../ui/Field";

export const ACCESS_PATHS = ["embargo_until", "embargo_except", "restrict_to"];

const textOf = (form: FormData, name: string) => String(form.get(name) ?? "").trim();

/** Returns a moment as a datetime-local field has it: in the browser's time zone. */
function localTime(moment = ""): string {
  if (!moment) return "";
  const time = new Date(moment);
  return new Date(time.getTime() - 60_000 * time.getTimezoneOffset()).toISOString().slice(0, 16);
}

export function AccessFields({ of }: { of?: Pick<Metadata, "embargoUntil" | "embargoExcept" | "restrictTo"> }) {
  return (
    <>
      <Field label="Embargo until, in your own time zone">
        <input name="embargoUntil" type="datetime-local" defaultValue={localTime(of?.embargoUntil)} />
      </Field>
      <Field label="Groups that may know of it meanwhile">
        <input name="embargoExcept" defaultValue={of?.embargoExcept.join("; ")} />
      </Field>
      <Field label="Restrict to these groups">
        <input name="restrictTo" defaultValue={of?.restrictTo.join("; ")} />
      </Field>
      <p class="quiet small">
        To anybody else it will not exist. That goes for you too, if you are in none of the groups.
      </p>
    </>
  );
}

export function accessOf(form: FormData) {
  const until = textOf(form, "embargoUntil");
  const groups = (name: string) => [textOf(form, name)].filter(Boolean);
  return {
    embargoUntil: until && new Date(until).toISOString(),
    embargoExcept: groups("embargoExcept"),
    restrictTo: groups("restrictTo"),
  };
}

export function RightsFields({ of }: { of?: Rights }) {
  return (
    <>
      <Field label="Status">
        <select name="status">
          {["unknown", "ours", "licensed", "restricted"].map((status) => (
            <option key={status} selected={status === of?.status}>
              {status}
            </option>
          ))}
        </select>
      </Field>
      <Field label="Holder">
        <input name="holder" defaultValue={of?.holder} maxLength={1000} />
      </Field>
      <Field label="Territories">
        <input name="territories" defaultValue={of?.territories.join(", ")} placeholder="the world, or GB, IE" />
      </Field>
      <Field label="Last day of use">
        <input name="expires" type="date" defaultValue={of?.expires} />
      </Field>
      <Field label="Credit line">
        <input name="credit" defaultValue={of?.credit} maxLength={1000} />
      </Field>
    </>
  );
}

export function rightsOf(form: FormData) {
  const [status, holder, expires, credit] = ["status", "holder", "expires", "credit"].map((name) => textOf(form, name));
  return { status, holder, expires, credit, territories: [textOf(form, "territories")] };
}
