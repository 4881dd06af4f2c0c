import { type Delivery, type Webhook, Webhooks } from "v1/webhooks";
import { call } from "../api/client";
import { refreshPage, useLive } from "../api/useLoad";
import { notify } from "../shell/notices";
import { momentUrl, useTitle } from "../shell/route";
import { Button } from "../ui/Button";
import { Empty, Problem } from "../ui/Empty";
import { count, when } from "../ui/words";

const TAGS: Record<string, string> = { delivered: "ready", waiting: "partial", failed: "failed" };

async function redeliver(webhook: string, numbers: bigint[] = []): Promise<void> {
  const answer = await call(Webhooks.method.redeliver, { webhook, numbers });
  notify({ text: `${count(answer.count, "event")} will be sent again.` });
  refreshPage();
}

function WebhookRow({ hook }: { hook: Webhook }) {
  const ping = async () => {
    const { state, result } = await call(Webhooks.method.pingWebhook, { webhook: hook.name });
    notify({ text: `${hook.name}: ${result}`, failed: state !== "delivered" });
  };
  return (
    <li class="entry">
      <div class="grow">
        <span class="title">{hook.name}</span>
        <p class="quiet small">{[hook.origin, `${hook.waiting} waiting`, `${hook.failed} given up`].join(" · ")}</p>
      </div>
      {hook.waiting + hook.failed > 0 && <Button onClick={() => redeliver(hook.name)}>Send them now</Button>}
      <Button onClick={ping}>Send a test</Button>
    </li>
  );
}

function DeliveryRow({ delivery }: { delivery: Delivery }) {
  const { number, webhook, type, videoId, state, attempts, result, createTime } = delivery;
  const facts = [when(createTime), webhook, count(attempts, "attempt"), result];
  return (
    <li class="entry">
      <div class="grow">
        {videoId ? (
          <a class="title" href={momentUrl(videoId)}>
            {type}
          </a>
        ) : (
          <span class="title">{type}</span>
        )}
        <p class="quiet small">{facts.filter(Boolean).join(" · ")}</p>
      </div>
      <span class={`tag ${TAGS[state] ?? ""}`}>{state}</span>
      {state !== "dropped" && <Button onClick={() => redeliver(webhook, [number])}>Send again</Button>}
    </li>
  );
}

export function WebhooksPage() {
  useTitle("Webhooks");
  const loaded = useLive("webhooks", (signal) =>
    Promise.all([call(Webhooks.method.listWebhooks, {}, signal), call(Webhooks.method.listDeliveries, {}, signal)]),
  );
  const [{ webhooks = [] } = {}, { deliveries = [] } = {}] = loaded.value ?? [];
  return (
    <div class="page narrow">
      <h1>Webhooks</h1>
      <Problem of={loaded} />
      {loaded.value && webhooks.length === 0 && (
        <Empty icon="link" title="There are no webhooks">
          <p>They are added in the server's settings, and nowhere else.</p>
        </Empty>
      )}
      <ul class="card list" aria-label="Webhooks" hidden={webhooks.length === 0}>
        {webhooks.map((hook) => (
          <WebhookRow key={hook.name} hook={hook} />
        ))}
      </ul>
      {deliveries.length > 0 && <h2 class="section">The latest deliveries</h2>}
      <ul class="card list" aria-label="Deliveries" hidden={deliveries.length === 0}>
        {deliveries.map((delivery) => (
          <DeliveryRow key={delivery.number} delivery={delivery} />
        ))}
      </ul>
    </div>
  );
}
