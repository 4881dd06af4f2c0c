/** Returns the address of a person's page. A name may hold anything, so it goes in the query. */
export const personUrl = (name: string) => `/people?${new URLSearchParams({ name })}`;

/** The ways in which a person may be asked to be in a hit. */
export const PRESENCES = { "": "speaking or seen", speaking: "speaking", seen: "seen", both: "speaking on camera" };

export const presenceOf = (presence: string) => ({
  speaking: ["speaking", "both"].includes(presence),
  seen: ["seen", "both"].includes(presence),
});
