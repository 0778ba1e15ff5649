export interface Placed {
  name: string;
  column: number;
  row: number;
}

const NEIGHBOURS_PER_COLUMN = 4;

/** The fault's path along the top row, and beneath each step the services that the one before it also calls. */
export function layOut(calls: [string, string][], path: string[]): Placed[] {
  const placed = new Map(path.map((name, column) => [name, { name, column, row: 0 }]));
  const place = (name: string, column: number) => {
    const row = Math.max(
      0,
      ...[...placed.values()].filter((node) => node.column === column).map((node) => node.row + 1),
    );
    if (!placed.has(name) && row <= NEIGHBOURS_PER_COLUMN) placed.set(name, { name, column, row });
  };
  for (const [column, name] of path.entries()) {
    for (const [caller, callee] of calls) {
      if (caller === name) place(callee, column + 1);
      if (callee === name) place(caller, column - 1);
    }
  }
  const leftmost = Math.min(...[...placed.values()].map((node) => node.column));
  return [...placed.values()].map((node) => ({ ...node, column: node.column - leftmost }));
}
