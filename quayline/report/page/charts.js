// The one way to Plotly: the house style, and text that stays text.
"use strict";

const AXIS = {
  automargin: true,
  fixedrange: true,
  gridcolor: "#e9edf2",
  zeroline: false,
  ticks: "",
  ticklabelstandoff: 6,
  title: { standoff: 10, font: { size: 12 } },
};
const STYLE = {
  font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "#4b5b6c" },
  margin: { l: 4, r: 16, t: 8, b: 4 },
  xaxis: AXIS,
  yaxis: AXIS,
  legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal" },
  hoverlabel: { align: "left", bgcolor: "white", bordercolor: "#c9d2dc", font: { color: "#16293d" } },
  // A finger on a chart should scroll the page.
  dragmode: false,
};
// Plotly's own toolbar has a button that uploads the chart.
const CONFIG = { displayModeBar: false, displaylogo: false, showSendToCloud: false, showTips: false };
const MARKUP = { "&": "&amp;", "<": "&lt;", ">": "&gt;", "\n": "<br>" };

// Plotly reads tags and links in any label, so every string of a figure is escaped.
function asText(value) {
  if (typeof value === "string") return value.replace(/[&<>\n]/g, (found) => MARKUP[found]);
  if (Array.isArray(value)) return value.map(asText);
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, asText(inner)]));
}

function plot(element, { data, layout }, config = {}) {
  const size = { width: element.clientWidth, height: element.clientHeight };
  const styled = { ...asText(layout), ...size, template: { layout: STYLE } };
  return Plotly.react(element, asText(data), styled, { ...CONFIG, ...config });
}

function dataOf(holder) {
  return JSON.parse(holder.querySelector("script").textContent);
}
