const inUtc = (options: Intl.DateTimeFormatOptions) => {
  const format = new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...options });
  return (time: string | number) => format.format(new Date(time));
};

/** Times are shown in UTC, as the report's own sentences give them. */
export const clock = inUtc({ hour: "2-digit", minute: "2-digit" });
export const day = inUtc({ day: "numeric", month: "short" });
export const moment = (time: string | number) => `${day(time)}, ${clock(time)} UTC`;

export function duration(seconds: number): string {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export const percent = (share: number) => `${Math.round(share * 100)}%`;
export const dollars = (cost: number | null) =>
  cost === null ? "unknown" : `$${cost.toFixed(cost && cost < 0.1 ? 3 : 2)}`;
export const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
export const shortSha = (sha: string) => sha.slice(0, 8);
export const plural = (count: number, noun: string) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const sentenceCase = (name: string) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
