import type { Schemas } from "../api/client";
import { Card } from "../components/Page";
import { layOut } from "./mapLayout";

const [WIDTH, HEIGHT, COLUMN, ROW, LETTERS] = [150, 28, 186, 40, 21];

export function ServiceMap({ map: { calls, fault_path: path } }: { map: Schemas["ServiceMap"] }) {
  const nodes = layOut(calls, path).map((node) => ({ ...node, x: node.column * COLUMN + 1, y: node.row * ROW + 1 }));
  const named = new Map(nodes.map((node) => [node.name, node]));
  const all = new Set([...calls.flat(), ...path]).size;
  if (nodes.length < 2) return null;
  const [width, height] = [
    Math.max(...nodes.map(({ x }) => x)) + WIDTH + 1,
    Math.max(...nodes.map(({ y }) => y)) + HEIGHT + 1,
  ];
  return (
    <Card title="The fault's path" aside={`${nodes.length} of ${all} services; callers on the left`}>
      <div className="service-map" tabIndex={0} role="img" aria-label={`The fault's path: ${path.join(" calls ")}`}>
        <svg viewBox={`0 0 ${width} ${height}`} style={{ maxWidth: width, minWidth: width * 0.75 }}>
          {calls.map(([caller, callee], index) => {
            const [from, to] = [named.get(caller), named.get(callee)];
            if (!from || !to || to.column !== from.column + 1) return null;
            const [x, y, endY] = [from.x + WIDTH, from.y + HEIGHT / 2, to.y + HEIGHT / 2];
            const bend = (x + to.x) / 2;
            return (
              <path
                key={index}
                className={path.includes(caller) && path.includes(callee) ? "on-path" : ""}
                d={`M${x} ${y}C${bend} ${y} ${bend} ${endY} ${to.x} ${endY}`}
              />
            );
          })}
          {nodes.map(({ name, x, y }) => (
            <g key={name} className={name === path.at(-1) ? "at-fault" : path.includes(name) ? "on-path" : ""}>
              <title>{name}</title>
              <rect x={x} y={y} width={WIDTH} height={HEIGHT} rx={6} />
              <text x={x + WIDTH / 2} y={y + 18} textAnchor="middle">
                {name.length > LETTERS ? `${name.slice(0, LETTERS - 1)}…` : name}
              </text>
            </g>
          ))}
        </svg>
      </div>
    </Card>
  );
}
