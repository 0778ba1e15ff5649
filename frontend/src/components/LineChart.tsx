import { useLayoutEffect, useRef, useState } from "react";
import { roundLimit } from "../lib/axis";
import { compact } from "../lib/format";

export interface Marker {
  x: number;
  label: string;
  tone: "bad" | "accent";
}

interface Props {
  label: string;
  points: [number, number][];
  formatX: (x: number) => string;
  markers?: Marker[];
}

const [HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [170, 40, 8, 32, 20];

export function LineChart({ label, points, formatX, markers = [] }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(600);
  const [pointed, setPointed] = useState<[number, number]>();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => entry && setWidth(entry.contentRect.width));
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);

  const [first, last] = [points[0]?.[0] ?? 0, points.at(-1)?.[0] ?? 1];
  const values = points.map(([, value]) => value);
  const [low, high] = [roundLimit(Math.min(0, ...values)), roundLimit(Math.max(0, ...values)) || 1];
  const x = (at: number) => LEFT + ((at - first) / (last - first || 1)) * (width - LEFT - RIGHT);
  const y = (value: number) => HEIGHT - BOTTOM - ((value - low) / (high - low || 1)) * (HEIGHT - TOP - BOTTOM);
  const line = points.map(([at, value]) => `${x(at).toFixed(1)},${y(value).toFixed(1)}`).join(" ");
  const anchor = (at: number) => (x(at) > width * 0.7 ? "end" : x(at) < width * 0.3 ? "start" : "middle");
  const nearest = (offset: number) =>
    points.toSorted((a, b) => Math.abs(x(a[0]) - offset) - Math.abs(x(b[0]) - offset))[0];

  return (
    <div ref={frame} className="chart">
      <svg
        width={width}
        height={HEIGHT}
        role="img"
        aria-label={label}
        onPointerLeave={() => setPointed(undefined)}
        onPointerMove={(event) => setPointed(nearest(event.clientX - event.currentTarget.getBoundingClientRect().left))}
      >
        {[low, (low + high) / 2, high].map((value, index) => (
          <g key={index}>
            <line className="grid" x1={LEFT} x2={width - RIGHT} y1={y(value)} y2={y(value)} />
            <text x={LEFT - 6} y={y(value) + 4} textAnchor="end">
              {compact(value)}
            </text>
          </g>
        ))}
        {[first, (first + last) / 2, last].map((at, index) => (
          <text key={index} x={x(at)} y={HEIGHT - 4} textAnchor={anchor(at)}>
            {formatX(at)}
          </text>
        ))}
        <polygon className="area" points={`${x(first)},${y(0)} ${line} ${x(last)},${y(0)}`} />
        <polyline className="line" points={line} />
        {markers
          .filter((marker) => marker.x >= first && marker.x <= last)
          .map((marker, index) => {
            const top = marker.tone === "bad" ? 10 : 24;
            return (
              <g key={index} className={`marker ${marker.tone}`}>
                <line x1={x(marker.x)} x2={x(marker.x)} y1={top + 3} y2={HEIGHT - BOTTOM} />
                <text x={x(marker.x)} y={top} textAnchor={anchor(marker.x)}>
                  {marker.label}
                </text>
              </g>
            );
          })}
        {pointed && (
          <g className="pointed">
            <circle cx={x(pointed[0])} cy={y(pointed[1])} r={3.5} />
            <text x={x(pointed[0])} y={y(pointed[1]) - 8} textAnchor={anchor(pointed[0])}>
              {compact(pointed[1])} at {formatX(pointed[0])}
            </text>
          </g>
        )}
      </svg>
    </div>
  );
}
