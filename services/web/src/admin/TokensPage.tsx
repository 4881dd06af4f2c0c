import { useState } from "preact/hooks";
import { type Token, Tokens } from "v1/access";
import { call, credentials } from "../api/client";
import { refreshPage, useLive } from "../api/useLoad";
import { useTitle } from "../shell/route";
import { Button } from "../ui/Button";
import { confirmed } from "../ui/confirm";
import { Dialog } from "../ui/Dialog";
import { Empty, Problem } from "../ui/Empty";
import { Field } from "../ui/Field";
import { when } from "../ui/words";

function TokenRow({ token }: { token: Token }) {
  const revoke = async () => {
    const question = { title: `End the ${token.kind} of ${token.name}?`, text: "It stops working at once." };
    if (!(await confirmed({ ...question, confirm: "Revoke" }))) return;
    await call(Tokens.method.revokeToken, { token: token.id });
    refreshPage();
  };
  const facts = [
    token.kind,
    token.role,
    token.groups.join(", "),
    token.expireTime && `expires ${when(token.expireTime)}`,
    token.useTime ? `last used ${when(token.useTime)}` : "never used",
  ];
  return (
    <li class="entry">
      <div class="grow">
        <span class="title">{token.name}</span>
        <p class="quiet small">{facts.filter(Boolean).join(" · ")}</p>
      </div>
      {token.state === "active" ? <Button onClick={revoke}>Revoke</Button> : <span class="tag">{token.state}</span>}
    </li>
  );
}

function NewToken({ onMade, onClose }: { onMade: (secret: string) => void; onClose: () => void }) {
  const create = async (fields: FormData) => {
    const text = (name: string) => String(fields.get(name));
    const request = { name: text("name"), role: text("role"), groups: [text("groups")], days: Number(text("days")) };
    onMade((await call(Tokens.method.createToken, request)).secret);
    refreshPage();
  };
  return (
    <Dialog title="New token" confirm="Make it" onConfirm={create} onClose={onClose}>
      <Field label="Name">
        <input name="name" required maxLength={60} />
      </Field>
      <Field label="Role">
        <select name="role">
          <option>reader</option>
          <option>editor</option>
          <option>admin</option>
        </select>
      </Field>
      <Field label="Groups">
        <input name="groups" />
      </Field>
      <Field label="Days for which it works">
        <input name="days" type="number" min={1} placeholder="until it is revoked" />
      </Field>
    </Dialog>
  );
}

export function TokensPage() {
  useTitle("Tokens and sessions");
  const [making, setMaking] = useState(false);
  const [secret, setSecret] = useState("");
  const loaded = useLive("tokens", (signal) => call(Tokens.method.listTokens, {}, signal));
  const tokens = loaded.value?.tokens ?? [];
  const isOpenServer = !credentials.value.token; // A first token would lock this page before its secret was copied.
  return (
    <div class="page narrow">
      <div class="row">
        <h1 class="grow">Tokens and sessions</h1>
        {!isOpenServer && <Button onClick={() => setMaking(true)}>New token</Button>}
      </div>
      <Problem of={loaded} />
      {loaded.value && tokens.length === 0 && (
        <Empty icon="person" title="There is no token, and nobody is signed in">
          {isOpenServer && <p>This server needs no sign-in. To change that, run “rushes tokens create”.</p>}
        </Empty>
      )}
      <ul class="card list" aria-label="Tokens" hidden={tokens.length === 0}>
        {tokens.map((token) => (
          <TokenRow key={token.id} token={token} />
        ))}
      </ul>
      {making && <NewToken onMade={setSecret} onClose={() => setMaking(false)} />}
      {secret && !making && (
        <Dialog title="Copy the token now" onClose={() => setSecret("")}>
          <Field label="It will not be shown again">
            <input readOnly value={secret} onFocus={(event) => event.currentTarget.select()} />
          </Field>
        </Dialog>
      )}
    </div>
  );
}
