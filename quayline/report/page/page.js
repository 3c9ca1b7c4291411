// When charts are drawn, and the page's few controls.
"use strict";

// A night's run may be late by some hours before anything is wrong.
const OUTDATED_HOURS = 30;
const figures = [...document.querySelectorAll(".chart, .sea")];
const drawnWidths = new Map();
let redrawMap;

function refresh(figure) {
  const width = figure.clientWidth;
  if (!width || width === drawnWidths.get(figure)) return;
  drawnWidths.set(figure, width);
  if (figure.matches(".chart")) plot(figure, dataOf(figure.parentElement));
  else if (redrawMap) redrawMap();
  else redrawMap = makeMap(figure.closest(".map"));
}

const inSight = new Set();
const sighted = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) inSight[isIntersecting ? "add" : "delete"](target);
  inSight.forEach(refresh);
}, { rootMargin: "200px" });
figures.forEach((figure) => sighted.observe(figure));
addEventListener("resize", () => inSight.forEach(refresh));

addEventListener("beforeprint", () => {
  document.documentElement.classList.add("printing");
  figures.forEach(refresh);
});
addEventListener("afterprint", () => {
  document.documentElement.classList.remove("printing");
  inSight.forEach(refresh);
});

for (const choice of document.querySelectorAll(".views")) {
  const views = choice.closest(".card").querySelectorAll(".view");
  choice.addEventListener("change", () => {
    views.forEach((view, index) => (view.hidden = index !== choice.selectedIndex));
  });
}

const reading = new IntersectionObserver((entries) => {
  const current = entries.find((entry) => entry.isIntersecting)?.target;
  for (const link of current ? document.querySelectorAll(".links a") : []) {
    link.ariaCurrent = link.hash === `#${current.id}`;
  }
}, { rootMargin: "-25% 0px -75% 0px" });
document.querySelectorAll("section").forEach((section) => reading.observe(section));

// A run that failed leaves yesterday's report, which cannot know that by itself.
const outdated = document.getElementById("outdated");
const hoursOld = (Date.now() - Date.parse(document.querySelector("header time").dateTime)) / 3600000;
if (outdated && hoursOld > OUTDATED_HOURS) {
  outdated.querySelector("span").textContent = Math.floor(hoursOld).toLocaleString("en");
  outdated.hidden = false;
}
