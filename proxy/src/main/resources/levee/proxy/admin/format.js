// Figures as text. A figure that is absent gives null.

const optional = (format) => (value) => (value === null || value === undefined ? null : format(value));

export const words = optional((name) => name.replaceAll('_', ' '));
export const count = optional((value) => value.toLocaleString('en'));
export const compact = new Intl.NumberFormat('en', { notation: 'compact' }).format;
export const clock = (ms) => new Date(ms).toLocaleTimeString('en-GB');

/** Riak takes bounds far beyond what a Date can hold. */
export const instant = optional((ms) => new Date(ms).toJSON() ?? String(ms));

export const bytes = optional((exact) => {
  const value = Number(Math.max(0, exact).toPrecision(3));
  const power = Math.min(6, Math.floor(Math.log10(Math.max(1, value)) / 3));
  return `${Number((value / 1000 ** power).toPrecision(3))} ${['B', 'kB', 'MB', 'GB', 'TB', 'PB', 'EB'][power]}`;
});

export const duration = optional((ms) => {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 120_000) return `${(ms / 1000).toFixed(ms < 10_000 ? 1 : 0)} s`;
  return ms < 7_200_000 ? `${Math.round(ms / 60_000)} min` : `${count(Math.round(ms / 3_600_000))} h`;
});
