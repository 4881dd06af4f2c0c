import { Editing } from "v1/editing";
import { call } from "../api/client";
import { canEdit } from "../api/session";
import { stored } from "../api/stored";
import { Button } from "../ui/Button";
import { Banner } from "../ui/Empty";
import { useDesk } from "./desk";

const declined = stored<string[]>("declined", []);

/** Offers the edits of the video that had this path before. */
export function Inheritance() {
  const desk = useDesk();
  const source = desk.replaced.value;
  if (!(source && canEdit.value) || declined.value.includes(source)) return null;
  const decline = () => {
    declined.value = [...declined.value, source];
  };
  const copy = () => call(Editing.method.copyEdits, { video: desk.id, source });
  return (
    <Banner>
      <span class="grow">The video that had this path before has edits.</span>
      <Button onClick={() => desk.save(copy)}>Copy them here</Button>
      <Button onClick={decline}>No, thanks</Button>
    </Banner>
  );
}
