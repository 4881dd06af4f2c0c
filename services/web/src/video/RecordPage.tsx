import { useState } from "preact/hooks";
import type { Video } from "v1/video";
import { canEdit } from "../api/session";
import { EditMany } from "../library/EditMany";
import { useTitle } from "../shell/route";
import { Button } from "../ui/Button";
import { Banner } from "../ui/Empty";
import { Facts } from "../ui/Facts";
import { nameOf, spelledDate } from "../ui/words";

/** Shows a record from a catalogue. Once its file has arrived, this address is that of the video. */
export function RecordPage({ video, onChange }: { video: Video; onChange: () => void }) {
  useTitle(nameOf(video));
  const [editing, setEditing] = useState(false);
  const { houseId = "", fields = {} } = video.metadata ?? {};
  const facts = { "House id": houseId, Date: spelledDate(video.date), File: video.path };
  return (
    <div class="page narrow">
      <div class="row">
        <h1 class="grow">{nameOf(video)}</h1>
        {canEdit.value && <Button onClick={() => setEditing(true)}>Change</Button>}
      </div>
      <Banner>
        This is in the catalogue, and has no media yet. A file with its house id or file name will join it.
      </Banner>
      <Facts of={[...Object.entries(facts), ...Object.entries(fields)]} />
      {editing && <EditMany ids={[video.id]} onChange={onChange} onClose={() => setEditing(false)} />}
    </div>
  );
}
