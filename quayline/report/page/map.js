// The map's filters and view.
"use strict";

const MAP_CONFIG = {
  displayModeBar: true,
  modeBarButtons: [["pan2d", "zoom2d", "zoomIn2d", "zoomOut2d", "autoScale2d", "resetScale2d"]],
  doubleClick: "reset",
};

function listShips(ships, list) {
  for (const ship of ships) {
    const label = list.appendChild(document.createElement("label"));
    const about = Object.assign(document.createElement("span"), { textContent: ship.type ?? "" });
    ship.box = Object.assign(document.createElement("input"), { type: "checkbox", value: ship.mmsi });
    label.title = `${ship.name} ${ship.mmsi} ${ship.type ?? ""}`;
    label.append(ship.box, " ", ship.name, " ", about);
  }
}

// Returns the function that draws the map as its form now stands.
function makeMap(holder) {
  const data = dataOf(holder);
  const ships = data.ships.map((ship) => unpack(ship, data));
  const [form, sea, status] = ["form", ".sea", "[role=status]"].map((part) => holder.querySelector(part));
  const fields = form.elements;
  const first = Math.min(...ships.map((ship) => ship.track[0].minute));
  const last = Math.max(...ships.map((ship) => ship.track.at(-1).minute));
  const stretch = 1 / Math.cos((data.view.y[0] + data.view.y[1]) * Math.PI / 360);
  const minuteOf = (field, unset) => (field.value ? field.valueAsNumber / 60000 : unset);

  function setPeriod() {
    fields.from.value = clockOf(Math.max(first, last - 60 * fields.period.value));
    fields.to.value = clockOf(last);
  }

  // The list has the ships heard in the period or, during a search, those of any time that match.
  function narrowList(isHeard) {
    const sought = fields.search.value.trim().toLowerCase();
    for (const ship of ships) {
      const label = ship.box.parentElement;
      const isFound = sought ? label.title.toLowerCase().includes(sought) : ship.track.some(isHeard);
      label.hidden = !isFound && !ship.box.checked;
    }
  }

  function period() {
    const [from, to] = [minuteOf(fields.from, first), minuteOf(fields.to, last)];
    return { from, to, holds: (point) => point.minute >= from && point.minute <= to };
  }

  function draw() {
    const { from, to, holds } = period();
    const ticked = ships.filter((ship) => ship.box.checked);
    const shown = (ticked.length ? ticked : ships)
      .map((ship) => ({ ...ship, track: ship.track.filter(holds) }))
      .filter((ship) => ship.track.length);
    const present = ticked.length ? shown : shown.filter((ship) => ship.track.at(-1).minute > Math.min(to, last) - 60);
    const view = sea.layout ? { x: sea.layout.xaxis.range, y: sea.layout.yaxis.range } : data.view;
    const layers = {
      zones: () => zoneTraces(data.zones),
      emissions: () => [emissionTrace(shown, view, stretch)],
      tracks: () => [...trackTraces(shown, fields.colouring.value, data.step), lastPositions(present, ticked.length > 0)],
      routes: () => routeTraces(data.routes),
    };
    const degrees = { fixedrange: false, ticksuffix: "°", gridcolor: "#dde7f0", nticks: sea.clientWidth < 500 ? 4 : 7 };
    const layout = {
      xaxis: { ...degrees, range: [...data.view.x] },
      yaxis: { ...degrees, range: [...data.view.y], scaleanchor: "x", scaleratio: stretch },
      legend: { yref: "container", y: 0, yanchor: "bottom" },
      margin: { r: 2, t: 2 },
      modebar: { bgcolor: "rgba(255,255,255,0.8)", color: "#5b6b7c", activecolor: "#1f63a8" },
      plot_bgcolor: "#ebf2f8",
      hovermode: "closest",
      dragmode: matchMedia("(pointer: coarse)").matches ? false : "pan",
      uirevision: "kept",
    };
    const kg = shown.flatMap((ship) => ship.track).reduce((sum, point) => sum + point.co2, 0);
    const tonnes = kg ? `, with an estimated ${(kg / 1000).toLocaleString("en", { maximumSignificantDigits: 3 })} t of CO₂` : "";
    status.textContent = `${shown.length} ${shown.length === 1 ? "ship" : "ships"} from ${readable(from)} to ${readable(to)}${tonnes}.`;
    narrowList(holds);
    const traces = Object.entries(layers).flatMap(([name, made]) => (fields[name].checked ? made() : []));
    plot(sea, { data: traces, layout }, MAP_CONFIG);
  }

  listShips(ships, form.querySelector(".choices"));
  setPeriod();
  form.addEventListener("change", ({ target }) => {
    if (target === fields.period) setPeriod();
    if (target.type === "datetime-local") fields.period.value = "";
    // Otherwise a ship that the search found could be ticked, and nothing appear.
    const ticked = ships.find((ship) => ship.box === target && target.checked);
    if (ticked && !ticked.track.some(period().holds)) {
      fields.period.value = "Infinity";
      setPeriod();
    }
    if (target !== fields.search) draw();
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  fields.search.addEventListener("input", () => narrowList(period().holds));
  fields.everyShip.addEventListener("click", () => {
    for (const ship of ships) ship.box.checked = false;
    fields.search.value = "";
    draw();
  });
  draw();
  sea.on("plotly_relayout", () => fields.emissions.checked && draw());
  return draw;
}
