/** A list of names and values. Those with no value are left out. */
export function Facts({ of }: { of: [name: string, value: string][] }) {
  return (
    <dl class="pairs small">
      {of.map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
