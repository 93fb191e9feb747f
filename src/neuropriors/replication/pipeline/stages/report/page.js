"use strict";

const filter = document.getElementById("filter");
const all = (selector) => [...document.querySelectorAll(selector)];

/** Show the claims and figures that match. A figure has no verdict, so those don't hide it. */
function applyFilter() {
  const { words, ...choices } = Object.fromEntries(new FormData(filter));
  const wanted = words.toLowerCase().split(/\s+/);
  const matches = ({ dataset }) =>
    wanted.every((word) => dataset.words.toLowerCase().includes(word)) &&
    Object.entries(choices).every(([key, value]) => !value || (dataset[key] ?? value) === value);
  for (const [name, items] of [["claims", all(".claim")], ["figures", all("figure")]]) {
    for (const item of items) item.hidden = !matches(item);
    const shown = items.filter((item) => !item.hidden).length;
    document.getElementById(`${name}-shown`).value = `${shown} of ${items.length}`;
  }
}

function setFilter(query) {
  const choices = new URLSearchParams(query);
  for (const field of filter.querySelectorAll("[name]")) field.value = choices.get(field.name) ?? "";
  applyFilter();
}

/** Go where the address points: a claim, panel, figure or table, or `#claims?verdict=fails`. */
function follow() {
  const [id, query] = location.hash.slice(1).split("?");
  const target = document.getElementById(id);
  for (const dialog of all("dialog[open]")) dialog.close();
  if (!target) return;
  if (target instanceof HTMLDialogElement) {
    const enlarged = target.querySelector(".enlarged img");
    if (enlarged) enlarged.src = document.getElementById(`${id}-picture`).src;
    target.showModal();
    target.scrollTop = 0;
    return;
  }
  if (query !== undefined || target.hidden) setFilter(query);
  if (target instanceof HTMLDetailsElement) target.open = true;
  target.scrollIntoView();
}

/** Save one of the files that the page carries, each gzipped and in Base64. */
async function download(name) {
  const packed = atob(document.getElementById(`file-${name}`).textContent);
  const bytes = Uint8Array.from(packed, (character) => character.charCodeAt(0));
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const href = URL.createObjectURL(await new Response(unpacked).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

document.addEventListener("click", ({ target }) => {
  const claim = target.closest(".claim > summary")?.parentElement;
  if (claim && !claim.open) history.replaceState(null, "", `#${claim.id}`);
  if (target.dataset.download) download(target.dataset.download);
  // A link to the present address changes nothing, and so would go unnoticed.
  if (target.closest("a")?.getAttribute("href") === location.hash) follow();
});

filter.addEventListener("input", applyFilter);
filter.addEventListener("reset", () => setFilter(""));
filter.addEventListener("submit", (event) => event.preventDefault());
window.addEventListener("hashchange", follow);
applyFilter();
follow();
