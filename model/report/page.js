"use strict";
// Shows the tooltip of the spot nearest to the mouse, or to a finger's tap.
const lists = JSON.parse(document.getElementById("lists").textContent);
const tip = document.getElementById("tip");
const ring = document.getElementById("ring");

function nearestSpot(picture, event) {
  const svg = picture.querySelector("svg");
  const box = svg.getBoundingClientRect();
  const scale = box.width / svg.viewBox.baseVal.width;
  const { at, across, down, reach } = picture.dataset;
  const places = lists[at] ?? [];
  let nearest = null;
  let least = reach * scale;
  for (let i = 0; i < places.length; i += 2) {
    const x = box.left + (places[i] / 10) * scale;
    const y = box.top + (places[i + 1] / 10) * scale;
    const distance = Math.hypot((x - event.clientX) * across, (y - event.clientY) * down);
    if (distance <= least) {
      least = distance;
      nearest = { index: i / 2, x, y };
    }
  }
  return nearest;
}

function point(event) {
  const picture = event.target.closest?.(".picture");
  const spot = picture && nearestSpot(picture, event);
  tip.hidden = ring.hidden = !spot;
  if (!spot) return;
  const lines = lists[picture.dataset.tips][spot.index].split("\n");
  const value = lists[picture.dataset.values]?.[spot.index];
  if (value) lines.splice(1, 0, `${picture.dataset.name}: ${value}`);
  tip.replaceChildren(...lines.map((textContent) => Object.assign(document.createElement("div"), { textContent })));
  const left = Math.max(8, Math.min(spot.x - tip.offsetWidth / 2, document.documentElement.clientWidth - tip.offsetWidth - 8));
  const above = spot.y - tip.offsetHeight - 16;
  place(ring, spot.x, spot.y);
  place(tip, left, above < 4 ? spot.y + 16 : above);
}

function place(element, x, y) {
  element.style.left = `${x + scrollX}px`;
  element.style.top = `${y + scrollY}px`;
}

addEventListener("pointermove", point);
addEventListener("pointerdown", point);
addEventListener("resize", () => (tip.hidden = ring.hidden = true));
