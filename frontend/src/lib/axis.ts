/** The least round number that covers a value, such that its half is round too. */
export function roundLimit(value: number): number {
  if (value === 0) return 0;
  const scale = 10 ** Math.floor(Math.log10(Math.abs(value)));
  const step = [1, 2, 3, 4, 5, 6, 8].find((each) => each * scale >= Math.abs(value)) ?? 10;
  return Math.sign(value) * step * scale;
}
