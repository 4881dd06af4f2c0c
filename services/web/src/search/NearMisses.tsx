import { Order, Search } from "v1/search";
import { call } from "../api/client";
import { useLoad } from "../api/useLoad";
import { Button } from "../ui/Button";
import { Problem } from "../ui/Empty";
import { HitCard } from "./HitCard";
import { type HitList, hitKey } from "./hitList";
import { ask, requestOf } from "./question";

export const NEAR_MISSES = "Near misses, which do not match";
const OFFERED = 5;

/** Offers the first few near misses of a search that has no match. */
export function NearMisses({ list }: { list: HitList }) {
  const loaded = useLoad(list.id, async (signal) => {
    const request = await requestOf({ ...list.question, all: "1" });
    const page = await call(Search.method.search, { ...request, order: Order.BEST, pageSize: OFFERED }, signal);
    return page.hits.filter((hit) => !hit.match);
  });
  if (!loaded.value?.length) return <Problem of={loaded} />;
  return (
    <section class="stack" aria-label="Near misses">
      <div class="row wrap">
        <h2 class="grow">{NEAR_MISSES}</h2>
        <Button onClick={() => ask({ all: "1" })}>Show more near misses</Button>
      </div>
      <ol class="grid">
        {loaded.value.map((hit) => (
          <HitCard key={hitKey(hit)} hit={list.shown(hit)} />
        ))}
      </ol>
    </section>
  );
}
