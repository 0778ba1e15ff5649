import type { ReactNode } from "react";

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  numeric?: boolean;
  /** Left out at phone width. */
  secondary?: boolean;
}

export function DataTable<Row>({ label, columns, rows }: { label: string; columns: Column<Row>[]; rows: Row[] }) {
  const classes = columns.map(
    ({ numeric, secondary }) => `${numeric ? "numeric" : ""} ${secondary ? "secondary" : ""}`,
  );
  return (
    <div className="table" tabIndex={0} role="group" aria-label={label}>
      <table>
        <thead>
          <tr>
            {columns.map(({ title }, at) => (
              <th key={at} scope="col" className={classes[at]}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {columns.map(({ cell }, at) => (
                <td key={at} className={classes[at]}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
