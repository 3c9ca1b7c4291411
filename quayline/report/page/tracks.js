// The map's layers, as Plotly traces. A minute counts from 1970 on the site's clocks.
"use strict";

const PATTERN_COLOURS = {
  still: "#16293d",
  manoeuvring: "#e9a23b",
  slow: "#1b9a8a",
  cruising: "#3d8bd4",
  fast: "#9a5fa8",
  turning: "#c8502d",
};
const SHIP_COLOURS = ["#1f63a8", "#e9a23b", "#1b9a8a", "#c8502d", "#9a5fa8", "#6b8e23", "#e377a8", "#16293d"];
const ZONE_FILLS = { port: "rgba(255,255,255,0.55)", anchorage: "rgba(233,162,59,0.12)", berth: "rgba(22,41,61,0.16)" };
const OTHER = "#8795a4";
const DEGREE = 1e5;
const CELLS_ACROSS = 120;

const clockOf = (minute) => new Date(minute * 60000).toISOString().slice(0, 16);
const readable = (minute) => clockOf(minute).replace("T", " ");

// Times and positions come as differences, which take a third of the space.
function unpack({ points, ...ship }, { patterns }) {
  let [minute, x, y] = [0, 0, 0];
  const track = points.map(([minutes, east, north, tenths, pattern, crbm, co2]) => ({
    minute: (minute += minutes),
    x: (x += east) / DEGREE,
    y: (y += north) / DEGREE,
    knots: tenths / 10,
    pattern: patterns[pattern],
    crbm: patterns[crbm],
    co2,
  }));
  return { ...ship, track };
}

function describe(ship, point) {
  const motion = `${point.knots.toFixed(1)} kn, ${point.pattern}`;
  return `${ship.name} (${ship.mmsi})\n${readable(point.minute)}\n${motion}`;
}

// One trace for each colour, since Plotly slows with the number of traces.
function trackTraces(ships, colouring, step) {
  const traces = new Map();
  const few = ships.length <= SHIP_COLOURS.length;
  function traceOf(name, rank, colour, isStop) {
    const key = `${rank} ${isStop}`;
    if (!traces.has(key)) {
      traces.set(key, {
        name, x: [], y: [], hovertext: [], hoverinfo: "text",
        mode: isStop ? "markers" : "lines",
        legendrank: rank, legendgroup: String(rank), zorder: Number(isStop),
        showlegend: (few || colouring !== "ship") && !traces.has(`${rank} ${!isStop}`),
        opacity: few ? 1 : 0.7,
        line: { color: colour, width: few ? 2.2 : 1.1 },
        marker: { color: colour, size: 5 },
      });
    }
    return traces.get(key);
  }
  function add(trace, x, y, text) {
    trace.x.push(x);
    trace.y.push(y);
    trace.hovertext.push(text);
  }

  const patterns = Object.keys(PATTERN_COLOURS);
  ships.forEach((ship, index) => {
    const place = index % SHIP_COLOURS.length;
    let before, drawing, stop;
    for (const point of ship.track) {
      const name = point[colouring] ?? "unknown";
      const style = colouring === "ship"
        ? [ship.name, place, SHIP_COLOURS[place]]
        : [name, patterns.indexOf(name), PATTERN_COLOURS[name] ?? OTHER];
      if (point.pattern === "still") {
        // A ship at rest gets one dot, until it has moved some 100 m.
        if (!stop || Math.hypot(point.x - stop.x, point.y - stop.y) > 0.001) {
          add(traceOf(...style, true), point.x, point.y, describe(ship, point));
          stop = point;
        }
        drawing = null;
      } else {
        const trace = traceOf(...style, false);
        // A line across a silence would show a course that nobody saw.
        const follows = before && point.minute - before.minute <= 2 * step;
        if (!follows || trace !== drawing) {
          add(trace, null, null, "");
          if (follows) add(trace, before.x, before.y, describe(ship, before));
        }
        add(trace, point.x, point.y, describe(ship, point));
        drawing = trace;
      }
      before = point;
    }
  });
  return [...traces.values()];
}

function lastPositions(ships, isNamed) {
  const last = ships.map((ship) => ship.track.at(-1));
  return {
    name: "last position",
    x: last.map((point) => point.x),
    y: last.map((point) => point.y),
    text: ships.map((ship) => ship.name),
    hovertext: ships.map((ship, index) => describe(ship, last[index])),
    hoverinfo: "text",
    mode: isNamed ? "markers+text" : "markers",
    textposition: "top center",
    textfont: { color: "#16293d", size: 11, shadow: "auto" },
    marker: { size: 8, color: "white", line: { color: "#16293d", width: 1.5 } },
    zorder: 2,
  };
}

function zoneTraces(zones) {
  return zones.map(({ name, kind, x, y }) => ({
    x, y, text: `${name} (${kind})`, hoverinfo: "text", hoveron: kind === "port" ? "points" : "fills",
    mode: "lines", fill: "toself", fillcolor: ZONE_FILLS[kind], showlegend: false, zorder: -2,
    line: { color: OTHER, width: 1, dash: kind === "port" ? "dash" : "solid" },
  }));
}

function routeTraces(routes) {
  return routes.map(({ name, x, y }) => ({
    x, y, text: name, hoverinfo: "text", mode: "lines", showlegend: false, zorder: 1,
    line: { color: "#16293d", width: 2.5, dash: "dot" },
  }));
}

// Cells follow the view, so that zooming in sharpens them. Berths would swamp a linear scale.
function emissionTrace(ships, view, stretch) {
  // The view itself shifts a little when the colour bar comes and the legend goes.
  const widened = ([low, high]) => [low - (high - low) / 4, high + (high - low) / 4];
  const [[west, east], [south, north]] = [view.x, view.y].map(widened);
  const dx = Math.max(east - west, (north - south) * stretch) / CELLS_ACROSS;
  const dy = dx / stretch;
  const [columns, rows] = [Math.ceil((east - west) / dx), Math.ceil((north - south) / dy)];
  const kg = Array.from({ length: rows }, () => Array(columns).fill(0));
  for (const { x, y, co2 } of ships.flatMap((ship) => ship.track)) {
    const [column, row] = [Math.floor((x - west) / dx), Math.floor((y - south) / dy)];
    if (kg[row]?.[column] !== undefined) kg[row][column] += co2;
  }
  return {
    type: "heatmap", x0: west + dx / 2, y0: south + dy / 2, dx, dy, zorder: -1,
    z: kg.map((row) => row.map((sum) => (sum ? Math.log10(sum) : null))),
    text: kg.map((row) => row.map((sum) => `${(sum / 1000).toFixed(2)} t CO₂`)),
    hoverinfo: "text", hoverongaps: false,
    colorscale: [[0, "#fdf0d7"], [0.45, "#f2b04c"], [0.75, "#c8502d"], [1, "#5c1a2e"]],
    colorbar: {
      title: { text: "CO₂" }, thickness: 10, len: 0.6, outlinewidth: 0,
      tickvals: [0, 1, 2, 3, 4, 5, 6, 7],
      ticktext: ["1 kg", "10 kg", "100 kg", "1 t", "10 t", "100 t", "1 kt", "10 kt"],
    },
  };
}
